"""A build that is watched runs as it does alone."""
from sweeping import PASS, outcome

ALARMS = r"""
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>

static volatile sig_atomic_t alarms;
static void count(int number) { alarms += number == SIGALRM; }

int main(void)
{
    struct stat info;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = count}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    while (alarms < 500)
        if (stat("alarms.c", &info) != 0)
            return perror("stat"), 1;
    return mkfifo("pipe", 0600) != 0 || open("pipe", O_RDONLY) != -1 || errno != EINTR;
}
"""


def test_a_signal_interrupts_only_a_call_that_waits_by_itself(project):
    run = project.sweep("gcc alarms.c -o alarms && ./alarms && rm alarms && nvcc -c kernel.cu", files={"alarms.c": ALARMS},
                        build={"timeout": "1m"})
    assert outcome(run.cell) == PASS
    assert project.run().cell["reused_from"] == 1


def test_cmakes_makefiles_still_say_what_they_build(project):
    lists = ('cmake_minimum_required(VERSION 3.20)\nproject(f NONE)\n'
             'add_custom_command(OUTPUT "a b" COMMAND touch "a b" COMMENT "Making \\"it\\" for $5; `true`" VERBATIM)\n'
             'add_custom_target(thing ALL DEPENDS "a b")\n')
    log = project.log(project.write({"CMakeLists.txt": lists}).matrix().run().cell)
    assert '\nMaking "it" for $5; `true`\nBuilt target thing\n' in log

#include "init/mend.h"

#include <string.h>

#include "base/file.h"
#include "init/command.h"
#include "init/dependencies.h"
#include "init/downloads.h"
#include "init/folders.h"
#include "init/guards.h"
#include "init/instructions.h"
#include "init/layout.h"
#include "init/makefile.h"
#include "init/managers.h"
#include "init/own_files.h"
#include "init/own_parts.h"
#include "init/patches.h"
#include "init/running.h"
#include "init/settings.h"
#include "init/targets.h"
#include "init/without.h"
#include "model/target.h"

#define TARGET_FILE "cusweep-target.cmake"

/* Where there is no Makefile, such a file is as a rule meant to be copied, and may name itself so.
 */
static draft_line taking_other_file(const survey *s, bool torch)
{
    arena *a = s->a;
    bool copied = torch || path_glob(a, path_join(a, s->folder, "*[Mm]akefile")).count == 0;
    return (draft_line){
        .kind = copied ? LINE_PREPARE : LINE_ARG,
        .text = copied ? text_format(a, "cp -- %s %s", s->file, torch ? "setup.py" : "Makefile")
                       : text_format(a, "--file=%s", s->file),
        .reason = "this file builds the CUDA code"};
}

draft mend_by_reading(const survey *s, draft d)
{
    arena *a = s->a;
    if (text_equal(d.recipe, "command")) {
        return draft_with_command(s, d);
    }
    d.torch = text_equal(d.recipe, "torch");
    d = s->file ? draft_with(a, &d, taking_other_file(s, d.torch)) : d;
    guesses switches = settings_for_cuda(s, true);
    switches.count = switches.count > 0;
    d = draft_with_all(a, draft_with_all(a, d, switches), settings_for_source_build(s));
    d = draft_with_all(a, d, folders_of_toolkit(s));
    d = draft_with_all(a, d, makefile_compilers(s));
    d = draft_with_all(a, d, makefile_whole_goal(s));
    d = draft_with_cmake_for_standard(s, d);
    if (d.torch && !strstr(survey_file(s, "setup.py"), "\"FORCE_CUDA\"") &&
        !strstr(survey_file(s, "setup.py"), "'FORCE_CUDA'")) {
        d = draft_with_all(a, d, patch_for_torch(s, false));
    }
    return text_equal(d.recipe, "python") ? draft_with_requirements(s, d) : d;
}

draft_line mend_forcing(const char *reason)
{
    return (draft_line){LINE_FORCE_TARGETS, "force-targets", reason, true, false, false};
}

draft mend_unseen(const survey *s, draft d, bool tried)
{
    arena *a = s->a;
    d = draft_with_downloaded_packages(s, draft_with_named_libraries(s, d));
    if (tried) {
        return d;
    }
    d = s->met_nvcc ? d : draft_with_all(a, d, settings_likeliest_for_cuda(s));
    guesses targets = targets_shown_settings(s);
    if (targets.count > 0 && !draft_sets_target(&d)) {
        d = draft_with_setting(a, &d, targets.items[0]);
    } else if (!draft_sets_target(&d) && (targets_settings(s).count > 0 ||
                                          survey_match(a, buffer_text(&s->scripts),
                                                       "arch[=\\s](?:sm|compute)_[\\d$]|CUDA_"
                                                       "ARCHITECTURES\\s+'?(?:\\d|native|all)"))) {
        d = draft_with(a, &d, mend_forcing("the build files name targets of their own"));
    }
    return draft_with_downloads(s, d);
}

bool mend_is_about_target(const trial *t)
{
    return t->result.cause == CAUSE_WRONG_TARGET || t->result.cause == CAUSE_ARCH_UNSUPPORTED;
}

static void offer_settings_for_target(const survey *s, drafts *out, const draft *d)
{
    arena *a = s->a;
    const char *choice =
        text_equal(s->recipe, "cmake") ? targets_option_for_each_gpu(s, TARGET_FILE) : NULL;
    if (choice) {
        draft chosen =
            draft_with(a, d,
                       (draft_line){LINE_PREPARE, choice, "the project has an option for each GPU",
                                    true, false, false});
        LIST_ADD(a, out,
                 draft_with(a, &chosen,
                            (draft_line){LINE_ARG, "-C" TARGET_FILE, "sets that option", true,
                                         false, false}));
    }
    offer_each(a, out, d, targets_settings(s));
    offer_each(a, out, d, patch_for_gpu_query(s));
}

static void offer_for_target(const survey *s, drafts *out, const draft *d, const trial *t,
                             const text_list *numbers)
{
    arena *a = s->a;
    bool only_ptx = t->notes.held.count > 0 && t->notes.own_targets.count == 0 && !d->ptx;
    EACH(id, &t->notes.held) {
        only_ptx &= text_starts(*id, "compute_");
    }
    if (only_ptx) {
        LIST_ADD(a, out, *d);
        out->items[out->count - 1].ptx = true;
    }
    if (draft_sets_target(d) || d->sole_targets.count > 0) {
        return;
    }
    /* For any other target, such code would fail in every cell. */
    if (t->notes.sole_targets.count > 0) {
        LIST_ADD(a, out, *d);
        out->items[out->count - 1].sole_targets = t->notes.sole_targets;
    }
    bool misread = t->result.cause == CAUSE_ARCH_UNSUPPORTED && !t->notes.planned &&
                   strstr(buffer_text(&s->scripts), "${CMAKE_CUDA_ARCHITECTURES}");
    if (text_equal(s->recipe, "cmake") && (misread || strstr(t->result.evidence, "-real"))) {
        LIST_ADD(a, out,
                 draft_with(a, d,
                            (draft_line){
                                LINE_ARG, "-DCMAKE_CUDA_ARCHITECTURES=${matrix.gencode.number}",
                                "the project takes only bare numbers there", true, false, false}));
    }
    offer_settings_for_target(s, out, d);
    bool has_all = !d->keeps_targets && t->result.cause == CAUSE_WRONG_TARGET;
    /* No toolkit that can be installed knows those before sm_50. */
    EACH(id, &t->notes.own_targets) {
        has_all &= target_parse(a, *id).items[0].number >= 50;
    }
    EACH(number, numbers) {
        has_all &= text_list_has(&t->notes.own_targets, text_format(a, "sm_%s", *number));
    }
    if (has_all) {
        LIST_ADD(a, out, *d);
        out->items[out->count - 1].keeps_targets = true;
    }
    const text_list *own = &t->notes.own_targets;
    LIST_ADD(a, out,
             draft_with(
                 a, d,
                 mend_forcing(
                     own->count > 0
                         ? text_format(a, "the project names %s itself, and has no setting for it",
                                       text_list_join(a, own, ", "))
                         : "the project names its targets itself, and has no setting for it")));
}

static bool draft_has_goal(const draft *d)
{
    EACH(line, d) {
        if (line->kind == LINE_ARG && line->text[0] != '-' && !strchr(line->text, '=')) {
            return true;
        }
    }
    return false;
}

static void offer_for_what_is_absent(const survey *s, drafts *out, const draft *d, const trial *t)
{
    arena *a = s->a;
    const result *r = &t->result;
    const char *said = r->evidence;
    /* Its package would only let another back end be built. */
    if (r->cause == CAUSE_DEPENDENCY_MISSING && !t->notes.compiled &&
        survey_match(a, said, "\\b(?:vulkan|opencl|CL/|hip\\b|rocm|sycl)")) {
        offer_each(a, out, d, settings_for_back_end(s));
    }
    if (r->cause == CAUSE_TOOL_MISSING && strstr(said, "hipcc")) {
        offer_each(a, out, d, settings_for_cuda(s, false));
    }
    offer_together(
        a, out, d,
        strstr(said, "submodule update")
            ? settings_for_doing_without(s, "submodule",
                                         "the build would fetch the submodules that are left out")
            : (guesses){0});
    offer_each(a, out, d, settings_for_python(s, said));
    offer_each(a, out, d, own_files_by_named_variable(s, said));
    offer_together(a, out, d, managers_left_out(s, r));
    offer_together(a, out, d, patch_for_site_commands(s, said));
    offer_each(a, out, d, makefile_for_shell(s, said));
    offer_each(a, out, d, makefile_for_leftovers(s, said));
    /* A package's newest version may not fit the code, and that part says nothing about CUDA. */
    if (r->cause == CAUSE_DEPENDENCY_MISSING) {
        offer_each(a, out, d, settings_that_complaint_offers(s, said));
    }
    if (t->notes.remedies.packages.count > 0 || r->cause == CAUSE_DEPENDENCY_MISSING) {
        offer_for_lack(s, out, d, t);
    }
    bool offline = r->cause == CAUSE_NETWORK_BLOCKED;
    /* What stands in for a package that was not found may not work any more. */
    bool by_fallback =
        r->cause == CAUSE_UNKNOWN && survey_match(a, said, "extern|-(?:install|prefix)/");
    const draft spared = offline && strstr(said, "/simple/") ? draft_with_setup_requirements(s, *d)
                         : offline || by_fallback            ? draft_with_downloaded_packages(s, *d)
                                                             : *d;
    if (spared.count > d->count) {
        LIST_ADD(a, out, spared);
    }
    if (offline) {
        offer_for_download(s, out, d, said);
    }
    if (t->notes.remedies.samples) {
        offer_for_samples(a, out, d);
    }
}

static void offer_switches(const survey *s, drafts *out, const draft *d, const trial *t)
{
    arena *a = s->a;
    const result *r = &t->result;
    /* CMake has planned calls of nvcc, and has not made them. */
    bool left_out = r->cause == CAUSE_NO_DEVICE_CODE && !t->notes.cut_short;
    offer_together(a, out, d, left_out ? patch_for_excluded(s) : (guesses){0});
    offer_together(a, out, d, trial_found_nothing_to_do(t) ? makefile_remaking(s) : (guesses){0});
    offer_each(a, out, d, settings_for_cuda(s, false));
    offer_each(a, out, d,
               r->cause == CAUSE_NO_DEVICE_CODE ? settings_for_programs(s) : (guesses){0});
    offer_together(a, out, d, patch_for_switch(s));
    offer_together(a, out, d, patch_for_setup_flag(s));
    offer_each(a, out, d,
               r->cause == CAUSE_NO_DEVICE_CODE ? patch_for_left_folder(s) : (guesses){0});
    offer_each(a, out, d, draft_has_goal(d) ? (guesses){0} : makefile_goals(s));
}

static void offer_tools(const survey *s, drafts *out, const draft *d, const char *said)
{
    arena *a = s->a;
    offer_together(a, out, d, settings_for_tools(s, said));
    offer_together(a, out, d, patch_for_paths(s, said));
    offer_together(a, out, d, patch_for_toolkit_at(s, said));
    offer_together(a, out, d, folders_to_search_for_toolkit(a, said));
    offer_together(a, out, d, folders_asked_for_toolkit(a, said));
    offer_together(a, out, d, makefile_overriding_compilers(s, said));
    offer_together(a, out, d, patch_for_compiler_names(s, said));
    offer_together(a, out, d, patch_for_cmakes_compilers(s, said));
}

static void offer_for_torch(const survey *s, drafts *out, const draft *d, const result *r,
                            bool stuck)
{
    if (r->cause == CAUSE_ARCH_UNSUPPORTED) {
        offer_together(s->a, out, d, patch_for_emptied_list(s, r->evidence));
    }
    /* With that set, a setup.py as a rule asks no GPU. */
    if (r->cause == CAUSE_DRIVER_TOO_OLD && !draft_sets_target(d)) {
        offer_each(s->a, out, d, targets_settings(s));
    }
    if (stuck || r->cause == CAUSE_NO_DEVICE_CODE || r->cause == CAUSE_DRIVER_TOO_OLD) {
        offer_together(s->a, out, d, patch_for_torch(s, true));
    }
}

static void offer_other_goals(const survey *s, drafts *out, const draft *d, const result *r,
                              bool stuck)
{
    arena *a = s->a;
    if (r->cause == CAUSE_TOOL_MISSING) {
        offer_each(a, out, d, makefile_goals(s));
    }
    if (stuck && strstr(r->evidence, "No rule to make")) {
        offer_each(a, out, d, makefile_documented_goals(s));
    }
    if (r->verdict == VERDICT_FAIL && !s->met_nvcc) {
        offer_each(a, out, d, makefile_separate_cuda_goal(s));
    }
    if (r->cause == CAUSE_DRIVER_TOO_OLD || r->cause == CAUSE_PATH_BLOCKED ||
        strstr(r->evidence, "sudo:")) {
        offer_together(a, out, d, makefile_goal_without_running(s));
    }
}

static void offer_for_own_files(const survey *s, drafts *out, const draft *d, const trial *t)
{
    arena *a = s->a;
    const result *r = &t->result;
    const char *said = r->evidence;
    bool fails = r->verdict == VERDICT_FAIL && !mend_is_about_target(t);
    if (r->cause == CAUSE_MISSING_HEADER || r->cause == CAUSE_API_REMOVED) {
        offer_together(a, out, d, own_files_by_package(s, said));
        offer_each(a, out, d, own_files_by_search_path(s, said));
    }
    offer_together(a, out, d, fails ? instructions_for_open_settings(s) : (guesses){0});
    offer_together(a, out, d, fails ? instructions_for_steps(s) : (guesses){0});
    offer_each(a, out, d, own_files_by_other_capitals(s, said));
    offer_each(a, out, d, own_files_by_variable(s, said));
    offer_each(a, out, d, own_files_by_authors_folder(s, said));
    offer_each(a, out, d, instructions_for_copy(s, own_files_missed(a, said)));
    offer_each(a, out, d, own_files_by_example(s, said));
    offer_each(a, out, d, makefile_for_include(s, said));
    offer_own_part(s, out, d, said);
    offer_each(a, out, d, patch_for_folder(s, fails ? t->notes.log_end : NULL));
}

/* What holds only on the machine of the project's author. */
static void offer_for_habits(const survey *s, drafts *out, const draft *d, const result *r)
{
    arena *a = s->a;
    const char *said = r->evidence;
    offer_each(a, out, d, patch_for_interpreter(s, said));
    offer_each(a, out, d, patch_for_languages(s, said));
    offer_each(a, out, d, patch_for_script_mode(s, said));
    offer_each(a, out, d, patch_for_intels_flags(s, said));
    offer_each(a, out, d, layout_for_driver(s, said));
    offer_each(a, out, d, layout_for_conda(s, said));
    offer_each(a, out, d, makefile_for_temporary_files(s, said));
    offer_relocatable_command(s, out, d, said);
    if (r->verdict == VERDICT_FAIL) {
        offer_documented_command(s, out, d);
    }
}

drafts mend_candidates(const survey *s, const draft *d, const trial *t, const text_list *numbers)
{
    arena *a = s->a;
    const result *r = &t->result;
    const char *said = r->evidence;
    bool stuck = r->verdict == VERDICT_FAIL && !t->notes.compiled &&
                 (r->cause == CAUSE_UNKNOWN || r->cause == CAUSE_SOURCE_ERROR);
    drafts out = {0};
    if (trial_lacked_its_tools(t)) {
        offer_from_pip(a, &out, d, said);
        return out;
    }
    if (!t->notes.compiled) {
        offer_together(a, &out, d, settings_against_other_vendors(s, said));
    }
    offer_together(a, &out, d, settings_against_linters(s, said));
    offer_for_what_is_absent(s, &out, d, t);
    if (d->torch) {
        offer_for_torch(s, &out, d, r, stuck);
    }
    if (stuck || r->cause == CAUSE_WRONG_TOOLCHAIN || r->cause == CAUSE_TOOLKIT_NOT_FOUND ||
        r->cause == CAUSE_TOOL_MISSING || r->cause == CAUSE_MISSING_HEADER ||
        r->cause == CAUSE_LINK_ERROR) {
        offer_tools(s, &out, d, said);
    }
    offer_for_own_files(s, &out, d, t);
    offer_for_habits(s, &out, d, r);
    offer_older_packages(s, &out, d, t);
    if ((stuck || r->cause == CAUSE_DRIVER_TOO_OLD) && !draft_sets_target(d)) {
        offer_each(a, &out, d, targets_asked_for(s, said));
    }
    if (stuck) {
        offer_each(a, &out, d, settings_for_asked_choice(s, said));
        offer_each(a, &out, d, s->met_nvcc ? (guesses){0} : patch_for_tags(s));
        offer_together(a, &out, d, settings_for_doing_without_target(s, said));
    }
    if ((stuck && r->cause == CAUSE_UNKNOWN) || r->cause == CAUSE_LIBRARY_NOT_FOUND) {
        offer_together(a, &out, d, settings_for_doing_without_named(s, said));
    }
    /* A script that misses one of them may not say which. */
    const draft completed =
        stuck && r->cause == CAUSE_UNKNOWN ? draft_with_named_libraries(s, *d) : *d;
    if (completed.count > d->count && survey_match(a, said, "cuda|toolkit|nvidia")) {
        LIST_ADD(a, &out, completed);
    }
    if (!draft_has_goal(d)) {
        offer_other_goals(s, &out, d, r, stuck);
    }
    offer_together(a, &out, d, running_without_listing(s, said));
    if (t->notes.compiled && (r->cause == CAUSE_DRIVER_TOO_OLD || r->cause == CAUSE_TOOL_MISSING ||
                              strstr(said, "the build ran it"))) {
        offer_each(a, &out, d, running_in_vain(s, said));
    }
    if (r->cause == CAUSE_DRIVER_TOO_OLD || r->cause == CAUSE_NO_DEVICE_CODE || stuck) {
        offer_together(a, &out, d, settings_for_not_seeking_gpu(s));
    }
    bool asks_for_target = (stuck || r->cause == CAUSE_DRIVER_TOO_OLD) &&
                           survey_match(a, said, WORDS_FOR_TARGETS "|\\bGPU\\b|nvidia-smi");
    if (mend_is_about_target(t) || asks_for_target ||
        (r->cause == CAUSE_ARCH_FEATURE_MISSING && t->notes.own_targets.count > 0)) {
        offer_for_target(s, &out, d, t, numbers);
    } else if (stuck && r->cause == CAUSE_SOURCE_ERROR && !draft_sets_target(d) &&
               t->notes.log_end && strstr(t->notes.log_end, "Configuring incomplete")) {
        /* A command may choke on a list of targets that has no default for this CUDA. */
        offer_settings_for_target(s, &out, d);
    }
    if (r->cause == CAUSE_NO_DEVICE_CODE) {
        offer_other_command(s, &out, d);
    }
    /* Without its switch, host code may lack what CUDA would have defined. */
    bool misses_cuda = (stuck || r->cause == CAUSE_MISSING_HEADER) && !s->met_nvcc &&
                       survey_match(a, said, "error: .*(?:__(?:host|device|global)__|cuda|thrust)");
    if (r->cause == CAUSE_NO_DEVICE_CODE || r->cause == CAUSE_TIMEOUT || misses_cuda ||
        (r->cause == CAUSE_DEPENDENCY_MISSING && !t->notes.compiled && !trial_came_to_cuda(t)) ||
        (stuck && r->cause == CAUSE_UNKNOWN)) {
        offer_switches(s, &out, d, t);
    }
    if (r->cause == CAUSE_NO_DEVICE_CODE && s->loose_sources.count > 0) {
        offer_optional_packages(s, &out, d, t);
    }
    if (r->cause == CAUSE_DEPENDENCY_MISSING || r->cause == CAUSE_LIBRARY_NOT_FOUND ||
        r->cause == CAUSE_TOOL_MISSING || (stuck && t->notes.frames.count > 0)) {
        offer_each(a, &out, d, guards_of_failure(s, t));
    }
    return out;
}

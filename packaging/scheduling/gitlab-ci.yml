# Copy to .gitlab-ci.yml
# Checks each merge request, and sweeps when a pipeline schedule says so. Each cell shows as a test in
# the pipeline's report. Set the variable CUSWEEP_PAGES to true to publish the page, and the logs with it.
#
# Without `timeout`, GitLab ends a job after an hour, and a runner's own limit may be lower than
# yours. A job that reaches it saves nothing, so keep the sum of the two RUNNER_ limits below both.
# They need GitLab Runner 16.4.
#
# bubblewrap cannot run in an unprivileged container, hence --no-sandbox: the build can read the
# job's variables and token. So a fork's merge request is built only in the fork. On a privileged
# runner, leave the flag out and install bubblewrap.
.cusweep:
  image: condaforge/miniforge3
  timeout: 3h
  variables:
    RUNNER_SCRIPT_TIMEOUT: 150m  # leaves time to save the state; the next run resumes
    RUNNER_AFTER_SCRIPT_TIMEOUT: 15m
    GIT_DEPTH: "0"
  before_script:
    - apt-get update -q && apt-get install -qy cmake curl make ninja-build
    - curl -fsSL "$CUSWEEP_URL" | tar -xz -C /usr/local --strip-components=1 --keep-directory-symlink

cusweep-request:
  extends: .cusweep
  rules: [{if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID}]
  interruptible: true
  cache: {key: cusweep, paths: [.cusweep/results.db*, .cusweep/logs], policy: pull}
  script:
    - cusweep run cusweep.yaml --ref HEAD --against "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}" --budget 30m --no-sandbox
  after_script:
    - cusweep results --format junit >cusweep.xml
  artifacts:
    when: always
    reports: {junit: cusweep.xml}

cusweep-night:
  extends: .cusweep
  rules: [{if: $CI_PIPELINE_SOURCE == "schedule"}]
  resource_group: cusweep
  variables:
    CUSWEEP_GIT_TOKEN: gitlab-ci-token:$CI_JOB_TOKEN
  cache: {key: cusweep, paths: [.cusweep/results.db*, .cusweep/logs], when: always}
  script:
    - cusweep run cusweep.yaml --bisect --no-sandbox
  after_script:
    - cusweep results --format junit >cusweep.xml
    - cusweep report --out public
    - cusweep gc --keep 60 --max-size 2G
  artifacts:
    when: always
    paths: [public]
    reports: {junit: cusweep.xml}

# A job apart, because GitLab publishes only from one that succeeds.
pages:
  stage: deploy
  rules: [{if: $CI_PIPELINE_SOURCE == "schedule" && $CUSWEEP_PAGES == "true", when: always}]
  dependencies: [cusweep-night]
  script: [test -f public/index.html]
  artifacts: {paths: [public]}

# Copy to .gitlab-ci.yml
# Add a pipeline schedule to the project. Each cell shows as a test in the pipeline's report. `pages`
# is a job apart because GitLab publishes only from one that succeeds.
#
# Without `timeout`, GitLab ends a job after an hour, and a runner's own limit may be lower than
# yours. A job that reaches it saves nothing, so keep the sum of the two RUNNER_ limits below both.
# They need GitLab Runner 16.4.
#
# bubblewrap cannot run in an unprivileged container, hence --no-sandbox: the build can read the
# job's variables and token, so sweep only refs that you trust. On a privileged runner, leave the
# flag out and install bubblewrap.
sweep:
  image: condaforge/miniforge3
  rules: [{if: $CI_PIPELINE_SOURCE == "schedule"}]
  resource_group: cusweep
  timeout: 3h
  variables:
    RUNNER_SCRIPT_TIMEOUT: 150m  # leaves time to save the state; the next run resumes
    RUNNER_AFTER_SCRIPT_TIMEOUT: 15m
    GIT_DEPTH: "0"
    CUSWEEP_GIT_TOKEN: gitlab-ci-token:$CI_JOB_TOKEN
  cache: {key: cusweep, paths: [.cusweep/results.db*, .cusweep/logs], when: always}
  before_script:
    - apt-get update -q && apt-get install -qy cmake curl make ninja-build
    - curl -fsSL "$CUSWEEP_URL" | tar -xz -C /usr/local --strip-components=1 --keep-directory-symlink
  script:
    - cusweep run nightly.yaml --bisect --no-sandbox
  after_script:
    - cusweep results --format junit >cusweep.xml
    - cusweep report --out public
    - cusweep gc --keep 60 --max-size 2G
  artifacts:
    when: always
    paths: [public]
    reports: {junit: cusweep.xml}

pages:
  stage: deploy
  rules: [{if: $CI_PIPELINE_SOURCE == "schedule", when: always}]
  dependencies: [sweep]
  script: [test -f public/index.html]
  artifacts: {paths: [public]}

name: Codewell review
description: Finds what a pull request breaks, without building or running it.
branding:
  icon: git-pull-request
  color: blue

inputs:
  fail-on:
    description: The least level of finding that fails the step (error or warning), or never.
    default: error
  base:
    description: The commit or branch to compare with. By default the event says.
    default: ""
  path:
    description: The checkout, from the workspace.
    default: .
  tests:
    description: A test runner whose arguments are wanted in `tests-file`, such as pytest.
    default: ""
  token:
    description: Reads the repository, to fetch what a shallow or blobless checkout lacks.
    default: ${{ github.token }}

outputs:
  markdown-file:
    description: The review as a comment.
    value: ${{ steps.review.outputs.markdown-file }}
  sarif-file:
    description: The findings for code scanning.
    value: ${{ steps.review.outputs.sarif-file }}
  tests-file:
    description: The runner's arguments, one on each line.
    value: ${{ steps.review.outputs.tests-file }}
  errors:
    description: How many findings are errors.
    value: ${{ steps.review.outputs.errors }}
  warnings:
    description: How many are warnings.
    value: ${{ steps.review.outputs.warnings }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        update-environment: false

    - id: install
      name: Install Codewell
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/codewell/program"
        "$RUNNER_TEMP/codewell/program/bin/pip" install --quiet --no-compile \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
        # An index is kept for each version of the program, since an older one cannot open a newer one's.
        cd "$GITHUB_ACTION_PATH"
        digest=$(find src -name '*.py' | sort | xargs cat | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"

    # Any earlier index will do: only the files that it has not seen are parsed.
    - id: index
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/codewell/home
        key: codewell-${{ steps.install.outputs.digest }}-${{ github.sha }}
        restore-keys: codewell-${{ steps.install.outputs.digest }}-

    - id: review
      name: Review
      shell: bash
      working-directory: ${{ inputs.path }}
      env:
        CODEWELL_EMBEDDINGS: none
        CODEWELL_HOME: ${{ runner.temp }}/codewell/home
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_TESTS: ${{ inputs.tests }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$RUNNER_TEMP/codewell/program/bin/python" -P "$GITHUB_ACTION_PATH/.github/action/review.py"'

    - if: steps.index.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/codewell/home
        key: ${{ steps.index.outputs.cache-primary-key }}

    - if: steps.review.outputs.failed == 'true'
      name: Fail on findings
      shell: bash
      run: |
        echo "Codewell found problems; the job's summary lists them."
        exit 1

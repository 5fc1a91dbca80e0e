- id: spandrel-rules-check
  name: spandrel rules check
  description: Holds every rule against the schemas of the providers that are installed in the repository.
  entry: spandrel rules check
  language: node
  # A rule file may include any other, and a provider's new version may lack what a rule names.
  files: (?i)(spandrel.*\.ya?ml|(^|/)(spandrel\.lock|\.terraform\.lock\.hcl))$
  pass_filenames: false

- id: spandrel-rules-test
  name: spandrel rules test
  description: Runs the examples of every spandrel.test.yaml against the rules.
  # An edit of the rules must run the examples too, so the hook finds them itself.
  entry: sh -c 'git ls-files -z spandrel.test.yaml "*/spandrel.test.yaml" | xargs -0 spandrel rules test'
  language: node
  files: (?i)spandrel.*\.ya?ml$
  pass_filenames: false

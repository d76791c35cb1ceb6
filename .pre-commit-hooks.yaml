- id: rbacheck
  name: rbacheck
  description: Finds a Kubernetes controller's permission errors and stuck uninstalls
  entry: rbacheck check
  language: node
  # A gap lies between files, so the whole repository is checked, once, when any that matters has changed.
  files: (\.(go|ya?ml|json|tpl)|go\.mod|go\.work|Dockerfile[^/]*|Makefile)$
  pass_filenames: false

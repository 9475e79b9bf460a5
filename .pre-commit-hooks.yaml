- id: gpu-platform-check
  name: gpu-platform check
  description: Find GPU faults in stack files, Helm values and manifests.
  entry: gpu-platform check
  language: python
  # Rules compare files with each other, so a run reads whole folders and not only the files that changed.
  args: [.]
  pass_filenames: false
  files: \.(ya?ml|json)$

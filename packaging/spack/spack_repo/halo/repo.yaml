repo:
  namespace: halo
  api: v2.0

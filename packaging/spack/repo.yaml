repo:
  namespace: halo

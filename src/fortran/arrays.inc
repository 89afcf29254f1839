! The arrays of a call that takes several. See HALO_F08_MAX_ARRAYS in shim/array.h.
type(*), dimension(..), intent(inout), target, optional :: array1, array2, array3, array4, array5, array6, array7, &
    array8, array9, array10, array11, array12, array13, array14, array15, array16
#ifdef __NVCOMPILER
!dir$ ignore_tkr (d) array1, (d) array2, (d) array3, (d) array4, (d) array5, (d) array6, (d) array7, (d) array8
!dir$ ignore_tkr (d) array9, (d) array10, (d) array11, (d) array12, (d) array13, (d) array14, (d) array15, (d) array16
#endif

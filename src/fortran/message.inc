! The arguments that messages and collectives share. See message.F90.
type(halo_context), intent(in) :: ctx
type(*), dimension(..), intent(in) :: comm
type(*), dimension(..), intent(in), optional :: count, datatype, stream
integer(c_int), intent(out), optional :: stat
character(kind=c_char, len=*), intent(inout), optional :: errmsg

! The arguments that messages and collectives share. See plain_message.F90.
type(halo_context), intent(in) :: ctx
class(*), intent(in) :: comm
class(*), intent(in), optional :: count, datatype
type(c_ptr), intent(in), optional :: stream
class(*), intent(inout), optional :: stat
character(len=*), intent(inout), optional :: errmsg

/* The names that an exported C array may have. */
#ifndef ITL_FORMATS_EXPORT_C_IDENTIFIER_H
#define ITL_FORMATS_EXPORT_C_IDENTIFIER_H

#include <isitl/status.h>

/* Fails unless a C or C++ program may define a global with this name. */
isitl_status itl_check_c_identifier(const char *name, isitl_error *error);

#endif

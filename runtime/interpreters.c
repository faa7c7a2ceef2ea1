#include "runtime/interpreters.h"

#include <string.h>

#include "runtime/sigsafe/jit/python.h"
#include "runtime/sigsafe/jit/v8.h"
#include "runtime/symbol.h"

/* Only these two are looked for in every process. */
IF_PRESENT const char *v8_version(void) __asm__("_ZN2v82V810GetVersionEv");
IF_PRESENT extern const unsigned long Py_Version;

enum { WORD = sizeof(uintptr_t), OLDEST_V8 = 7, PYTHON_3_12 = 0x030c, PYTHON_3_14 = 0x030e };

/* From the type in an object's header, to a type's list of members. */
enum { TYPE_MEMBERS = 29, LONGEST_HEADER = 6 };

struct python_member {
    const char *name;
    int type;
    size_t offset;
    int flags;
    const char *help;
};

/* V8 exports these numbers for debuggers. */
static bool find_v8(void)
{
    struct v8_layout layout = {0};
    int32_t tagged_size = 0;
    const struct {
        const char *name;
        int32_t *value;
    } wanted[] = {
        {"v8dbg_TaggedSize", &tagged_size},
        {"v8dbg_class_JSFunction__shared__SharedFunctionInfo", &layout.function_shared},
        {"v8dbg_class_SharedFunctionInfo__flags__int", &layout.shared_flags},
        {"v8dbg_scopeinfo_idx_first_vars", &layout.scope_variable},
        {"v8dbg_type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE", &layout.shared_type},
        {"v8dbg_type_Script__SCRIPT_TYPE", &layout.script_type},
        {"v8dbg_type_ScopeInfo__SCOPE_INFO_TYPE", &layout.scope_type},
        {"v8dbg_FirstNonstringType", &layout.first_other_type},
    };
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        const int32_t *value = symbol_first(wanted[i].name);
        if (!value)
            return false;
        *wanted[i].value = *value;
        layout.library = (uintptr_t)value;
    }
    const char *version = v8_version();
    uint64_t major = text_take_number(&version);
    layout.scope_header = major < 9 ? 2 : 1;
    if (major >= OLDEST_V8 && tagged_size == WORD)
        v8_layout = layout;
    return v8_layout.library;
}

static size_t offset_of(const struct python_member *member, const char *name)
{
    while (member && member->name && strcmp(member->name, name) != 0)
        member++;
    return member ? member->offset : 0;
}

/* A build without the global lock has a longer header. */
static bool find_python(unsigned long version)
{
    void *const *code_type = symbol_first("PyCode_Type");
    const void *type_type = symbol_first("PyType_Type");
    size_t type = 1;
    while (code_type && type < LONGEST_HEADER && code_type[type] != type_type)
        type++;
    if (version < PYTHON_3_12 || !code_type || type == LONGEST_HEADER)
        return false;
    struct python_layout layout = {
        .code_type = (uintptr_t)code_type,
        .header = (type + 1) * WORD,
        .code_name = offset_of(code_type[type + TYPE_MEMBERS], "co_qualname"),
        .code_file = offset_of(code_type[type + TYPE_MEMBERS], "co_filename"),
        .thread_frame = version == PYTHON_3_12 ? 56 : 72,
        .is_indirect = version == PYTHON_3_12,
        .string_kind = version >= PYTHON_3_14 && symbol_first("_Py_DecRefShared") ? 8 : 2,
        .own_thread = symbol_first("PyGILState_GetThisThreadState"),
        .interpreter = symbol_first("PyInterpreterState_Main"),
        .first_thread = symbol_first("PyInterpreterState_ThreadHead"),
    };
    if (layout.code_file && layout.code_file < layout.code_name &&
        layout.code_name < PYTHON_CODE_HEAD && layout.own_thread && layout.interpreter &&
        layout.first_thread)
        python_layout = layout;
    return python_layout.code_type;
}

bool interpreters_find(void)
{
    bool has_v8 = v8_version && find_v8();
    return (&Py_Version && find_python(Py_Version >> 16)) || has_v8;
}

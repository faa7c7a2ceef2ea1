#include "runtime/interpreters.h"

#include <link.h>
#include <string.h>

#include "runtime/sigsafe/jit/python.h"
#include "runtime/sigsafe/jit/v8.h"
#include "runtime/symbol.h"

/* Only these two are looked for in every process. */
IF_PRESENT const char *v8_version(void) __asm__("_ZN2v82V810GetVersionEv");
IF_PRESENT extern const unsigned long Py_Version;

enum { WORD = sizeof(uintptr_t) };

/* Any later version may have moved what we read, so it gets no names until it has been tried. */
enum { OLDEST_V8 = 7, NEWEST_V8 = 14 };
enum { PYTHON_3_12 = 0x030c, PYTHON_3_14 = 0x030e, PYTHON_3_15 = 0x030f };

/* From the type in an object's header, to a type's list of members. */
enum { TYPE_MEMBERS = 29, LONGEST_HEADER = 6 };

struct python_member {
    const char *name;
    int type;
    size_t offset;
    int flags;
    const char *help;
};

static uintptr_t marker_of(const char *frame_type)
{
    const int32_t *number = symbol_first(frame_type);
    return number ? (uintptr_t)*number << 1 : 0;
}

/* V8 exports these numbers for debuggers. */
static bool find_v8(void)
{
    struct v8_layout layout = {};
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
    layout.wasm_marker = marker_of("v8dbg_frametype_WasmFrame");
    layout.regexp_marker = marker_of("v8dbg_frametype_IrregexpFrame");
    const char *version = v8_version();
    uint64_t major = text_take_number(&version);
    layout.scope_header = major < 9 ? 2 : 1;
    if (major >= OLDEST_V8 && major <= NEWEST_V8 && tagged_size == WORD)
        v8_layout = layout;
    return v8_layout.library;
}

static size_t offset_of(const struct python_member *member, const char *name)
{
    while (member && member->name && strcmp(member->name, name) != 0)
        member++;
    return member ? member->offset : 0;
}

/* From 3.15 on, own_thread reads a thread-local variable, which in a library may allocate. That
 * variable is the word whose change it notices. Python has not begun, or not on this thread. */
static int find_own_thread(struct dl_phdr_info *module, size_t, void *argument)
{
    struct python_layout *layout = argument;
    struct range variables = {};
    bool is_python = false;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr,
                  local = (uintptr_t)module->dlpi_tls_data;
        if (part->p_type == PT_LOAD)
            is_python |= (uintptr_t)layout->own_thread - start < part->p_memsz;
        else if (part->p_type == PT_TLS && local && local != start) /* an old musl gives start */
            variables = (struct range){align_up(local, WORD), local + part->p_memsz};
    }
    if (!is_python)
        return 0;
    for (uintptr_t at = variables.start; range_holds(variables, at, WORD); at += WORD) {
        void *volatile *variable = as_pointer(at), *before = *variable;
        *variable = layout;
        if (layout->own_thread() == layout)
            layout->own_thread_at = at - (uintptr_t)&python_origin;
        *variable = before;
    }
    return 1;
}

/* A build without the global lock has a longer header. */
static bool find_python(unsigned long version)
{
    void *const *code_type = symbol_first("PyCode_Type");
    const void *type_type = symbol_first("PyType_Type");
    size_t type = 1;
    while (code_type && type < LONGEST_HEADER && code_type[type] != type_type)
        type++;
    if (version < PYTHON_3_12 || version > PYTHON_3_15 || !code_type || type == LONGEST_HEADER)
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
    if (version == PYTHON_3_15 && layout.own_thread) {
        dl_iterate_phdr(find_own_thread, &layout);
        layout.own_thread = nullptr;
    }
    if (layout.code_file && layout.code_file < layout.code_name &&
        layout.code_name < PYTHON_CODE_HEAD && (layout.own_thread || layout.own_thread_at) &&
        layout.interpreter && layout.first_thread)
        python_layout = layout;
    return python_layout.code_type;
}

bool interpreters_find(void)
{
    bool has_v8 = v8_version && find_v8();
    return (&Py_Version && find_python(Py_Version >> 16)) || has_v8;
}

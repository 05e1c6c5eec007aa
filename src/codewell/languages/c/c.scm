(comment) @comment

(function_definition declarator: (_) @declarator) @function
; The variants of a macro under `#if` and `#else` are one definition.
((preproc_function_def name: (_) @name) @macro (#set! clause))
((preproc_def name: (_) @name value: (_)) @macro (#set! clause))

(type_definition type: (struct_specifier !name body: (_)) declarator: (_) @declarator) @struct
(type_definition type: (enum_specifier !name body: (_)) declarator: (_) @declarator) @enum
(type_definition declarator: (_) @declarator) @type
(struct_specifier name: (_) @name body: (_)) @struct
(union_specifier name: (_) @name body: (_)) @struct
(enum_specifier name: (_) @name body: (_)) @enum

(enumerator name: (_) @name) @constant
(field_declaration declarator: (_) @declarator) @field
(declaration declarator: (_) @declarator) @variable

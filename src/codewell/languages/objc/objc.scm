(comment) @comment
(compound_statement) @local

(class_interface . (identifier) @name category: (_)) @impl
(class_interface . (identifier) @name superclass: (_)) @class
(class_interface . (identifier) @name) @impl
(class_implementation . (identifier) @name) @impl
(protocol_declaration . (identifier) @name) @interface
(struct_specifier name: (_) @name body: (_)) @struct
(enum_specifier name: (_) @name body: (_)) @enum
(type_definition declarator: (_) @declarator) @type
(enumerator name: (_) @name) @constant

(method_definition (method_type) . (identifier) @name) @method
(protocol_declaration (method_declaration (method_type) . (identifier) @name) @method)
(qualified_protocol_interface_declaration (method_declaration (method_type) . (identifier) @name) @method)
(method_declaration (method_type) . (identifier) @name) @prototype
(function_definition declarator: (_) @declarator) @function
(preproc_function_def name: (_) @name) @macro
(preproc_def name: (_) @name value: (_)) @constant

(property_declaration (struct_declaration (struct_declarator (_) @declarator))) @field
(instance_variable (struct_declaration (struct_declarator (_) @declarator))) @field
(field_declaration declarator: (_) @declarator) @field
(declaration declarator: (_) @declarator) @variable

(preproc_include path: (_) @import)
(class_interface superclass: (_) @inherits)
(class_interface (parameterized_arguments (type_name (type_identifier) @inherits)))
(protocol_reference_list (identifier) @inherits)
(call_expression function: (identifier) @call)
((message_expression receiver: (identifier) @call . method: (_) @_maker) (#any-of? @_maker "alloc" "new"))
(message_expression receiver: (_) @receiver . method: (_) @call)

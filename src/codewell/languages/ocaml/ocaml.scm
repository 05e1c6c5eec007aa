(comment) @comment

((module_binding (module_name) @name) @module (#set! from_line_start))
(module_type_definition (module_type_name) @name) @interface
((class_binding (class_name) @name) @class (#set! from_line_start))
((type_binding name: (_) @name) @type (#set! from_line_start))
(exception_definition (constructor_declaration (constructor_name) @name)) @type
(variant_declaration (constructor_declaration (constructor_name) @name) @constant)
(field_declaration (field_name) @name) @field
(instance_variable_definition (instance_variable_name) @name) @field
(method_definition (method_name) @name) @method
(external [(value_name) @name (parenthesized_operator (_) @name)]) @function
(value_specification [(value_name) @name (parenthesized_operator (_) @name)]) @prototype

; What `let … in` binds is local, functions too.
(let_expression (value_definition (let_binding pattern: (value_name) @binds)))
(value_definition (attribute_id) (let_binding pattern: (string) @name)) @test
((let_binding pattern: [(value_name) @name (parenthesized_operator (_) @name)] (parameter)) @function (#set! from_line_start))
((let_binding pattern: (value_name) @name body: [(fun_expression) (function_expression)]) @function (#set! from_line_start))
((let_binding pattern: (value_name) @name) @variable (#set! from_line_start))

(value_pattern) @binds
(open_module module: (module_path . (module_name) @import .))
(application_expression function: (value_path . (value_name) @call))
(application_expression function: (value_path (module_path) @receiver (value_name) @call))

(comment) @comment

(contract_declaration name: (_) @name) @class
(library_declaration name: (_) @name) @object
(interface_declaration name: (_) @name) @interface
(struct_declaration name: (_) @name) @struct
(enum_declaration name: (_) @name) @enum
[
  (user_defined_type_definition name: (_) @name)
  (event_definition name: (_) @name)
  (error_declaration name: (_) @name)
] @type

(function_definition name: (_) @name) @function
(modifier_definition name: (_) @name) @function
(constructor_definition "constructor" @name) @method
(fallback_receive_definition ["fallback" "receive"] @name) @method

(constant_variable_declaration name: (_) @name) @constant
(state_variable_declaration name: (_) @name) @variable
(struct_member name: (_) @name) @field
(enum_value) @name @constant

(variable_declaration name: (_) @binds)
(import_directive source: (_) @import)
(inheritance_specifier ancestor: (user_defined_type (identifier) @inherits .))
(modifier_invocation . (identifier) @call)
(emit_statement name: (expression (identifier) @call))
(revert_statement error: (expression (identifier) @call))
(new_expression name: (type_name (user_defined_type (identifier) @call .)))
(call_expression function: (expression (identifier) @call))
(call_expression function: (expression (member_expression object: (_) @receiver property: (_) @call)))

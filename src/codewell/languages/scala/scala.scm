[(comment) (block_comment)] @comment
[(block) (lambda_expression)] @local

(class_definition name: (_) @name) @class
(trait_definition name: (_) @name) @trait
(object_definition name: (_) @name) @object
(package_object name: (_) @name) @object
(enum_definition name: (_) @name) @enum
(type_definition name: (_) @name) @type

(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function

(val_definition pattern: (identifier) @name) @variable
(var_definition pattern: (identifier) @name) @variable
(val_declaration name: (_) @name) @variable
(given_definition name: (_) @name) @variable
(class_definition "case" (class_parameters (class_parameter name: (_) @name) @field))
(simple_enum_case name: (_) @name) @constant
(full_enum_case name: (_) @name) @constant

(extends_clause [(type_identifier) @inherits (generic_type type: (type_identifier) @inherits)])
(call_expression function: [(identifier) @call (generic_function function: (identifier) @call)])
(call_expression function: (field_expression value: (_) @receiver field: (_) @call))
(instance_expression [(type_identifier) @call (generic_type type: (type_identifier) @call)])

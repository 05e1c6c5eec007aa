[(comment) (description)] @comment

(object_type_definition (name) @name) @class
(interface_type_definition (name) @name) @interface
(input_object_type_definition (name) @name) @struct
(enum_type_definition (name) @name) @enum
[(union_type_definition (name) @name) (scalar_type_definition (name) @name)] @type
(type_extension (_ (name) @name)) @impl
(directive_definition (name) @name) @macro
(field_definition (name) @name) @field
(input_fields_definition (input_value_definition (name) @name) @field)
(enum_value_definition (enum_value) @name) @constant

(operation_definition (name) @name) @function
(fragment_definition (fragment_name) @name) @function

(implements_interfaces (named_type) @inherits)
(fragment_spread (fragment_name) @call)
((named_type) @reads (#not-any-of? @reads "ID" "String" "Int" "Float" "Boolean"))

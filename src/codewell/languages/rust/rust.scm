[(line_comment) (block_comment)] @comment
(attribute_item) @prefix

(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @macro

(struct_item name: (_) @name) @struct
(union_item name: (_) @name) @struct
(enum_item name: (_) @name) @enum
(trait_item name: (_) @name) @trait
(impl_item type: [(reference_type type: (_) @name) (dynamic_type trait: (_) @name)]) @impl
(impl_item type: [(type_identifier) (generic_type) (scoped_type_identifier) (primitive_type)] @name) @impl
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type
(mod_item name: (_) @name body: (_)) @module

(field_declaration name: (_) @name) @field
(enum_variant name: (_) @name) @constant
(const_item name: (_) @name) @constant
(static_item name: (_) @name) @constant

(comment) @comment
(expression_statement . (string) @comment .)
(decorator) @prefix

(class_definition name: (identifier) @name) @class
((function_definition name: (identifier) @name) @function (#set! clause))
(type_alias_statement left: (type [(identifier) @name (generic_type . (identifier) @name)])) @type

(assignment left: [(identifier) @name (pattern_list (identifier) @name)]) @variable
((assignment left: (attribute object: (identifier) @_self attribute: (identifier) @name)) @member
  (#eq? @_self "self"))

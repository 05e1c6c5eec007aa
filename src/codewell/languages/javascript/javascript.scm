; `const fs = require("fs")` is an import.
((variable_declarator
  name: (identifier) @name
  value: [
    (call_expression function: (identifier) @_call)
    (member_expression object: (call_expression function: (identifier) @_call))
  ]) @ignore
  (#eq? @_call "require"))

; include ecma

(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @method
(field_definition property: (_) @name) @field

[(comment) (pod)] @comment
(anonymous_subroutine_expression) @local

(package_statement name: (_) @name (block)) @module
((package_statement name: (_) @name) @module (#set! until_next))
(class_statement name: (_) @name (block)) @class
((class_statement name: (_) @name) @class (#set! until_next))
(subroutine_declaration_statement name: (_) @name) @function
(method_declaration_statement name: (_) @name) @method

((use_statement module: (_) @_pragma (list_expression . (autoquoted_bareword) @name)) @constant
  (#eq? @_pragma "constant"))
((use_statement module: (_) @_pragma (anonymous_hash_expression (list_expression (autoquoted_bareword) @name @constant)))
  (#eq? @_pragma "constant"))
((ambiguous_function_call_expression
  function: (_) @_keyword
  arguments: (list_expression . [(autoquoted_bareword) @name (string_literal (string_content) @name)])) @field
  (#eq? @_keyword "has"))
(expression_statement (assignment_expression left: (variable_declaration "our" (_ (varname) @name)))) @variable

((ambiguous_function_call_expression
  function: (_) @_runner
  arguments: (list_expression . [(string_literal) (interpolated_string_literal)] @name)) @test
  (#eq? @_runner "subtest"))

((use_statement module: (_) @import) (#match? @import "^[A-Z]"))
((use_statement module: (_) @_pragma (string_literal (string_content) @import))
  (#any-of? @_pragma "parent" "base" "Mojo::Base"))
(function (varname) @call)
((function) @call (#not-match? @call "^&"))
(method_call_expression invocant: (_) @receiver method: (_) @call)

(comment) @comment

(module name: (_) @name) @module
(class name: (_) @name) @class
(method name: (_) @name) @method
(singleton_method name: (_) @name) @method
(alias name: (_) @name) @method
(assignment left: (constant) @name) @constant

((call !receiver method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name)) @field
  (#any-of? @_macro "attr_reader" "attr_writer" "attr_accessor"))
((call method: (identifier) @_runner arguments: (argument_list . (string) @name) block: (_)) @test
  (#any-of? @_runner "describe" "context" "it" "test" "specify"))

(superclass [(constant) @inherits (scope_resolution scope: (_) @receiver name: (_) @inherits)])
((call
  !receiver
  method: (identifier) @_mixin
  arguments: (argument_list [(constant) @inherits (scope_resolution scope: (_) @receiver name: (_) @inherits)]))
  (#any-of? @_mixin "include" "extend" "prepend"))
((call method: (identifier) @_loader arguments: (argument_list . (string) @import))
  (#any-of? @_loader "require" "require_relative"))
((call receiver: [(constant) @call (scope_resolution scope: (_) @receiver name: (_) @call)] method: (identifier) @_new)
  (#eq? @_new "new"))
(call !receiver method: (identifier) @call)
(call receiver: (_) @receiver method: (identifier) @call)

(comment) @comment

(config_file (body (block (identifier) @_type . (string_lit (template_literal) @name)) @variable
  (#eq? @_type "variable") (#set! owner "var")))
(config_file (body (block (identifier) @_type . (string_lit (template_literal) @name)) @variable
  (#eq? @_type "output") (#set! owner "output")))
(config_file (body (block (identifier) @_type . (string_lit (template_literal) @name)) @object
  (#eq? @_type "module") (#set! owner "module")))
(config_file (body (block (identifier) @_type (body (attribute (identifier) @name) @variable))
  (#eq? @_type "locals") (#set! owner "local")))
(config_file (body (block
  (identifier) @_type . (string_lit (template_literal) @owner) . (string_lit (template_literal) @name)) @object
  (#eq? @_type "data") (#set! owner "data")))
(config_file (body (block
  (identifier) . (string_lit (template_literal) @owner) . (string_lit (template_literal) @name)) @object))
(config_file (body (block (identifier) @owner . (string_lit (template_literal) @name) . (block_start)) @object))
(config_file (body (attribute (identifier) @name) @variable))

; The receiver of a data source keeps its dot.
((variable_expr) @_root . (get_attr) @receiver . (get_attr (identifier) @reads) (#eq? @_root "data"))
((variable_expr) @receiver . (get_attr (identifier) @reads) (#match? @receiver "^(var|local|module|\\w+_\\w+)$"))

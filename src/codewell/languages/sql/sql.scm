[(comment) (marginalia)] @comment

; Functions and procedures reach the parser as empty enums.
((create_type (keyword_create) @_create (object_reference) @name) @function
  (#eq? @_create "cReAtE")
  (#set! quotes "\"`[]"))
((create_table [(keyword_table) (keyword_exists)] . (object_reference) @name) @struct (#set! quotes "\"`[]"))
((create_view (object_reference) @name) @struct (#set! quotes "\"`[]"))
((create_materialized_view (object_reference) @name) @struct (#set! quotes "\"`[]"))
((create_type (object_reference) @name) @type (#set! quotes "\"`[]"))
((create_trigger [(keyword_trigger) (keyword_exists)] . (object_reference) @name) @function (#set! quotes "\"`[]"))
((create_sequence [(keyword_sequence) (keyword_exists)] . (object_reference) @name) @variable (#set! quotes "\"`[]"))
((create_index column: (_) @name) @variable (#set! quotes "\"`[]"))
((column_definitions (column_definition name: (_) @name) @field) (#set! quotes "\"`[]"))
((alter_table (object_reference) @owner (add_column (column_definition name: (_) @name))) @field (#set! quotes "\"`[]"))

(invocation (object_reference schema: (_)? @receiver name: (_) @call))
(create_trigger (keyword_execute) . (_) . (object_reference schema: (_)? @receiver name: (_) @call))
(relation (object_reference schema: (_)? @receiver name: (_) @reads))
(insert (object_reference schema: (_)? @receiver name: (_) @reads))
((keyword_references) . (object_reference schema: (_)? @receiver name: (_) @reads))

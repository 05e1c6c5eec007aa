# Loaded before a test suite. At its end, writes the calls that it made to ../calls.jsonl. See ruby_calls.py.
module CallTracer
  ROOT = "#{Dir.pwd}/"
  CLASS_OF = Kernel.instance_method(:class)
  SINGLETON_OF = Kernel.instance_method(:singleton_class)
  NAME_OF = Module.instance_method(:name)
  ANCESTORS_OF = Module.instance_method(:ancestors)
  METHOD_OF = Module.instance_method(:instance_method)
  SENDERS = %i[send __send__ public_send].freeze

  # [path, line, name] => the class that has the method => the class that it was looked for in
  CALLS = Hash.new { |calls, place| calls[place] = {}.compare_by_identity }
  OPENINGS = Hash.new { |openings, type| openings[type] = [] }.compare_by_identity

  def self.record(event, path, line)
    return unless path&.start_with?(ROOT)

    receiver = event.self
    type = Module === receiver ? SINGLETON_OF.bind_call(receiver) : CLASS_OF.bind_call(receiver)
    if event.callee_id == :new && event.defined_class == Class
      CALLS[[path, line, :new]][receiver] = :built
    else
      CALLS[[path, line, event.callee_id]][event.defined_class] ||= type
    end
  end

  TRACE = TracePoint.new(:call, :c_call, :class) do |event|
    if event.event == :class
      OPENINGS[event.self] << [event.path, event.lineno]
    elsif event.event == :c_call
      record(event, event.path, event.lineno)
    elsif (caller = caller_locations(2, 1)&.first)
      record(event, caller.path, caller.lineno)
    end
  end

  # Where the method is defined, and then each that it overrides.
  def self.definitions(owner, type, name)
    ancestors = ANCESTORS_OF.bind_call(type)
    [owner, *ancestors.drop_while { |ancestor| !ancestor.equal?(owner) }].filter_map do |ancestor|
      method = METHOD_OF.bind_call(ancestor, name)
      method = method.super_method while method.owner != ancestor && method.super_method # past what is prepended
      path, line = method.source_location
      path, line = delegation(method.owner, name) if path&.end_with?("/forwardable.rb")
      path && [path, line, method.original_name]
    rescue NameError
      nil
    end
  end

  # Forwardable's methods give its own file as their place.
  def self.delegation(owner, name)
    owner = owner.attached_object if owner.singleton_class?
    OPENINGS[owner].lazy.filter_map do |path, first|
      lines = File.binread(path).lines
      found = (first...lines.size).find { |at| lines[at].match?(/delegat.*:#{Regexp.escape(name)}(?!\w)/) }
      [path, found + 1] if found
    end.first
  end

  def self.class_definitions(type)
    full_name = NAME_OF.bind_call(type) or return []
    assigned = (Object.const_source_location(full_name) rescue nil)
    [*OPENINGS[type], assigned].reject { |place| place.nil? || place.empty? }
                               .map { |place| [*place, full_name.split("::").last] }
  end

  # Each as [the method's name, the site's name, its line, the lines that Ruby may report, has a receiver].
  def self.each_site(node, class_name = nil, method_name = nil, &found)
    lines = [node.location.start_line]
    case node
    when Prism::ClassNode then class_name = node.name
    when Prism::DefNode then method_name = node.name
    when Prism::SuperNode, Prism::ForwardingSuperNode then yield method_name, method_name, lines[0], lines, true
    when Prism::CallNode
      line = (node.message_loc || node.location).start_line
      lines |= [line, node.call_operator_loc&.start_line].compact
      yield node.name, node.name == :new ? built_name(node, class_name) : node.name, line, lines, !node.receiver.nil?
      passed = node.block.expression if node.block.is_a?(Prism::BlockArgumentNode)
      sent = node.arguments&.arguments&.first if SENDERS.include?(node.name)
      [passed, sent].grep(Prism::SymbolNode).each do |symbol|
        yield symbol.unescaped.to_sym, symbol.unescaped, symbol.location.start_line, lines, true
      end
    when Prism::CallOperatorWriteNode, Prism::CallOrWriteNode, Prism::CallAndWriteNode
      [node.read_name, node.write_name].each { |name| yield name, name, lines[0], lines, true }
    when Prism::IndexOperatorWriteNode, Prism::IndexOrWriteNode, Prism::IndexAndWriteNode
      %i[[] []=].each { |name| yield name, name, lines[0], lines, true }
    end
    node.compact_child_nodes.each { |child| each_site(child, class_name, method_name, &found) }
  end

  def self.built_name(call, class_name)
    case call.receiver
    when Prism::ConstantReadNode, Prism::ConstantPathNode then call.receiver.name
    else [nil, "self", "self.class"].include?(call.receiver&.slice) && class_name || :new
    end
  end

  # An alias or an `attr_writer` is a definition under the name that its line gives it.
  def self.targets(reached, name, aliases)
    places = reached.flat_map { |owner, type| type == :built ? class_definitions(owner) : definitions(owner, type, name) }
    places.select { |path, _, _| path.start_with?(ROOT) }.uniq.flat_map do |path, line, original|
      own = [original.to_s, original.to_s.chomp("=")].uniq.map { |spelling| [path, line, spelling] }
      own + aliases.select { |_, _, new_name, old_name| new_name == name.to_s && old_name == original.to_s }
    end.map { |path, line, spelling| [path.delete_prefix(ROOT), line, spelling] }.uniq
  end

  def self.report
    TRACE.disable
    require "json"
    require "prism"
    aliases = Dir["#{ROOT}**/*.rb"].flat_map do |path|
      File.binread(path).each_line.with_index(1).filter_map do |text, line|
        names = text.match(/^\s*alias(?:_method)?[ (]+:?([^\s,]+),? +:?([^\s)]+)/)
        [path, line, *names.captures] if names
      end
    end
    rows = CALLS.keys.map(&:first).uniq.select { |path| File.file?(path) }.flat_map do |path|
      enum_for(:each_site, Prism.parse_file(path).value).flat_map do |name, written, line, lines, is_method|
        reached = lines.flat_map { |one| CALLS.fetch([path, one, name], {}).to_a }
        # `Cart.new` reaches a `new` that the class defines, or else builds the class.
        reached.group_by { |_, type| type == :built || name != :new ? written : :new }.map do |site_name, part|
          found = targets(part, name, aliases)
          { path: path.delete_prefix(ROOT), line:, name: site_name, is_method:, judged: true, counts: found.any?, targets: found }
        end
      end
    end
    File.write("#{ROOT}../calls.jsonl", rows.map { |row| "#{JSON.generate(row)}\n" }.join)
  end

  tracing_process = Process.pid
  at_exit { report if Process.pid == tracing_process }
  TRACE.enable
end

# What Rails makes of config/routes.rb, which needs only its router:  ruby rails.rb [PRELUDE.rb]
# PRELUDE defines whatever else that file names. A handler is the `def` in the controller's own file.
require "json"
require "active_support/all"
require "action_dispatch"

module Rails
  ROUTES = ActionDispatch::Routing::RouteSet.new
  def self.application = Struct.new(:routes).new(ROUTES)
  def self.env = ActiveSupport::StringInquirer.new("production")
end

load ARGV[0] if ARGV[0]
load "config/routes.rb"

rows = Rails::ROUTES.routes.flat_map do |route|
  file = "app/controllers/#{route.defaults[:controller]}_controller.rb"
  action = /^\s*def #{route.defaults[:action]}\b/
  line = File.exist?(file) && route.defaults[:action] && File.readlines(file).index { |text| text.match?(action) }
  (route.verb.presence || "ANY").split("|").map { |verb| [verb, route.path.spec.to_s, line ? [file, line + 1] : nil] }
end
puts JSON.generate(rows.uniq)

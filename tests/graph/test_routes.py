"""Each framework's routes, from small applications in memory."""

from collections import Counter
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codewell.graph.graph import Graph
from codewell.graph.routes import paths
from codewell.languages.table import LANGUAGES
from tests.graph.marked import SketchedTexts, edges, find


def graph_of(files):
    return Graph(SketchedTexts({path: dedent(text) for path, text in files.items()}), LANGUAGES)


def label(route):
    handler = "-" if not route.handler else "inline" if route.lines else route.handler.definition.qualified
    return f"{route.method} {route.path} {handler}"


def check(files, expected):
    graph = graph_of(files)
    assert Counter(map(label, graph.routes.listing.routes)) == Counter(dedent(expected).strip().split("\n"))
    return graph


SHOP = {
    "shop/__init__.py": """
        from flask import Flask
        from shop import config

        def create_app():
            app = Flask(__name__)
            from shop.api import api
            from shop.pages import pages
            app.register_blueprint(api, url_prefix=config.API)
            register(app, [pages])
            return app

        def register(app, blueprints):
            for one in blueprints:
                app.register_blueprint(one)
        """,
    "shop/config.py": 'BASE = "/api"\nAPI = BASE + "/v1"\n',
    "shop/api/__init__.py": """
        from flask import Blueprint
        from shop.api.orders import orders
        api = Blueprint("api", __name__, url_prefix="/replaced")
        api.register_blueprint(orders)
        """,
    "shop/api/orders.py": """
        import flask
        orders = flask.Blueprint("orders", __name__, url_prefix="/orders")

        @orders.route("/", methods=["GET", "POST"])
        def listing(): ...

        @orders.get("/<int:number>")
        def show(number): ...

        @orders.get("/new")
        def blank(): ...

        @orders.delete("/<int:number>")
        def cancel(number): ...
        """,
    "shop/pages.py": """
        from flask import Blueprint
        from flask.views import MethodView
        pages = Blueprint("pages", __name__)
        stray = Blueprint("stray", __name__, url_prefix="/stray")

        class Cart(MethodView):
            def get(self): ...
            def put(self): ...

        pages.add_url_rule("/cart", view_func=Cart.as_view("cart"))

        @stray.route("/cat")
        def cat(): ...
        """,
    "tests/test_orders.py": """
        def test_show(client, number):
            client.get(f"/api/v1/orders/{number}?full=1")

        def test_blank(client):
            client.get(
                "/api/v1/orders/new"
            )

        def test_cancel(client):
            client.delete("/api/v1/orders/" + str(7))

        def test_by_name(client):
            client.get(url_for("api.orders.show", number=7))
        """,
    "web/orders.ts": """
        export function cancel(id) { return fetch(`${BASE}/orders/${id}`, { method: "DELETE" }) }
        export function blank() { return client.get({
          url: "/api/v1/orders/new" }) }
        export function refused() { return client.put({
          url: "/api/v1/orders/new" }) }
        export function unrelated() { return join("/orders/7") }
        """,
}


def test_flask():
    graph = check(
        SHOP,
        """
        GET /api/v1/orders/ listing
        POST /api/v1/orders/ listing
        GET /api/v1/orders/<int:number> show
        GET /api/v1/orders/new blank
        DELETE /api/v1/orders/<int:number> cancel
        GET /cart Cart.get
        PUT /cart Cart.put
        GET …/stray/cat cat
        """,
    )
    [stray] = graph.routes.find("GET", "/anywhere/stray/cat")
    assert stray.doubt == "where stray is mounted could not be worked out"


def test_a_request_means_the_most_precise_route():
    table = graph_of(SHOP).routes

    def handlers(method, path):
        return [route.handler.definition.name for route in table.find(method, path)]

    assert (
        handlers("GET", "/api/v1/orders/7")
        == handlers("HEAD", "http://shop/api/v1/orders/7?a=/b")
        == ["show"]
    )
    assert handlers("GET", "/api/v1/orders/<int:number>") == ["show"]
    assert handlers("GET", "/api/v1/orders/new") == ["blank"]
    assert handlers("PUT", "/api/v1/orders/7") == handlers("GET", "/orders/7") == []


def test_tests_and_clients_are_possible_users():
    graph = graph_of(SHOP)

    def users(name):
        edges = graph.hop(find(graph, f"shop/api/orders.py:{name}"), "in").edges
        return [(edge.source.definition.name, edge.doubt) for edge in edges]

    reason = "requests GET /api/v1/orders/<int:number>"
    assert users("show") == [("test_show", reason), ("test_by_name", reason)]
    assert [name for name, _ in users("blank")] == ["test_blank", "blank"]
    assert [name for name, _ in users("cancel")] == ["test_cancel", "cancel"]
    assert users("listing") == []


def test_a_hop_elsewhere_works_out_no_routes():
    graph = graph_of(SHOP | {"shop/money.py": "def rounded(): ..."})
    graph.hop(find(graph, "shop/money.py:rounded"), "in")
    assert "listing" not in vars(graph.routes)


def test_fastapi_and_starlette():
    files = {
        "app/main.py": """
            import os
            from fastapi import FastAPI
            from starlette.routing import Mount, Route
            from starlette.staticfiles import StaticFiles
            from app import users
            from app.settings import settings

            async def ping(request): ...

            app = FastAPI(routes=[Mount("/ops", routes=[Route("/ping", ping, methods=["POST"])])])
            app.include_router(users.router, prefix=f"{settings.API}/people")
            app.include_router(users.router, prefix=os.environ["OLD"])
            app.mount("/static", StaticFiles())
            """,
        "app/settings.py": 'class Settings:\n    API: str = "/api"\n\nsettings = Settings()\n',
        "app/users.py": """
            from unittest import mock
            from fastapi import APIRouter

            class Audited(APIRouter): ...
            router = Audited(prefix="/users")

            @mock.patch("a.b")
            @router.patch("/{name}")
            def rename(name): ...
            """,
    }
    check(
        files,
        """
        POST /ops/ping ping
        PATCH /api/people/users/{name} rename
        PATCH …/users/{name} rename
        ANY /static/* -
        """,
    )


def test_django():
    files = {
        "site/settings.py": 'ROOT_URLCONF = "blog.root"',
        "blog/__init__.py": "",
        "blog/root.py": """
            from django.contrib import admin
            from django.urls import include, path
            from rest_framework import routers
            from blog import views

            router = routers.DefaultRouter()
            router.register("notes", views.Notes)
            urlpatterns = [path("admin/", admin.site.urls), path("blog/", include("blog.urls"))]
            urlpatterns += [path("api/", include(router.urls))]
            """,
        "blog/urls.py": r"""
            from django.contrib.auth.decorators import login_required
            from django.urls import path, re_path
            from . import views
            urlpatterns = [
                path("", login_required(views.index), name="index"),
                re_path(r"^(?P<slug>[^/]+)/vote/$", views.vote),
                path("about/", views.About.as_view()),
            ]
            """,
        "blog/views.py": """
            from django.views import View
            from django.views.decorators.http import require_POST
            from rest_framework import viewsets
            from rest_framework.decorators import action

            def index(request): ...

            @require_POST
            def vote(request, slug): ...

            class About(View):
                def get(self, request): ...

            class Notes(viewsets.ReadOnlyModelViewSet):
                lookup_field = "key"
                def list(self, request): ...

                @action(methods=["post"], detail=True)
                def pin(self, request, key): ...
            """,
    }
    graph = check(
        files,
        """
        ANY /admin/* -
        ANY /blog/ index
        POST /blog/(?P<slug>[^/]+)/vote/ vote
        GET /blog/about/ About.get
        GET /api/notes/ Notes.list
        GET /api/notes/<key>/ Notes
        POST /api/notes/<key>/pin/ Notes.pin
        """,
    )
    assert [label(one).split()[-1] for one in graph.routes.find("POST", "/blog/hello/vote/")] == ["vote"]


def test_express_and_koa():
    files = {
        "app.js": """
            const express = require("express");
            const app = express();
            app.use(express.json());
            app.use("/v1", auth, require("./routes"));
            app.use(process.env.OLD, require("./routes"));
            app.use(cors(), require("./routes/users"));
            require("./health")(app);
            app.get("view engine");
            """,
        "health.js": 'module.exports = (server) => { server.get(["/up", "/live"], (req, res) => res.end()) }',
        "routes/index.js": """
            const router = require("express").Router();
            const users = require("./users");
            [{ path: "/users", route: users }].forEach((one) => router.use(one.path, one.route));
            module.exports = router;
            """,
        "routes/users.js": """
            const { Router } = require("express");
            const users = require("../users");
            const router = Router();
            router.route("/").get(auth(), users.list).post(guarded(users.create));
            module.exports = router;
            """,
        "users.js": "exports.list = function () {};\nexports.create = function () {};",
        "client.js": 'import axios from "axios"; export const save = (data) => axios.post("/v1/users", data);',
        "koa.ts": """
            import Koa from "koa";
            import KoaRouter from "@koa/router";
            const app = new Koa(), books = new KoaRouter({ prefix: "/books" });
            function show() {}
            books.get("book", "/:id", show);
            app.use(books.routes());
            """,
    }
    check(
        files,
        """
        GET /up inline
        GET /live inline
        GET /v1/users list
        POST /v1/users create
        GET …/users list
        POST …/users create
        GET / list
        POST / create
        GET /books/:id show
        """,
    )


def test_hono_and_fastify():
    files = {
        "hono.ts": """
            import { Hono } from "hono";
            import books from "./books";
            const app = new Hono().basePath("/api");
            app.route("/books", books);
            """,
        "books.ts": 'import { Hono } from "hono";\nexport default new Hono()\n.get("/", (c) => 1)\n.on("PUT", "/:id", (c) => 1);',
        "server.js": """
            import Fastify from "fastify";
            import autoload from "@fastify/autoload";
            import { join } from "node:path";
            import { cats } from "./cats.js";
            const fastify = Fastify({ logger: true });
            fastify.register(cats, { prefix: "/cats" });
            fastify.register(autoload, { dir: join(import.meta.dirname, "auto"), options: { prefix: "/v2" } });
            """,
        "cats.js": """
            export async function cats(app) { app.route({ method: ["GET", "PUT"], url: "/:id", handler: one }) }
            function one() {}
            """,
        "auto/dogs/_id/index.js": 'export default async function (f) { f.get("/bark", async () => 1) }',
    }
    check(
        files,
        """
        GET /api/books inline
        PUT /api/books/:id inline
        GET /cats/:id one
        PUT /cats/:id one
        GET /v2/dogs/:id/bark inline
        """,
    )


def test_nest_next_and_sveltekit():
    files = {
        "api/package.json": "{}",
        "api/main.ts": """
            async function start() {
              const app = await NestFactory.create(Main);
              app.setGlobalPrefix("api", { exclude: ["cats/health"] });
            }
            """,
        "api/cats.ts": """
            @Controller("cats")
            export class Cats {
              @Get(":id")
              @HttpCode(200)
              one() {}
              @Get("health") health() {}
              helper() {}
            }
            """,
        "web/package.json": '{"dependencies": {"next": "15"}}',
        "web/src/app/(shop)/items/[id]/route.ts": "export async function GET() {}\nexport const POST = () => 1",
        "web/src/app/page.tsx": "export default function Home() {}",
        "web/pages/api/old/index.js": "export default function old() {}",
        "other/pages/not_next.js": "export default function plain() {}",
        "kit/package.json": "{}",
        "kit/src/routes/todos/[...rest]/+server.ts": "export function DELETE() {}",
    }
    check(
        files,
        """
        GET /api/cats/:id Cats.one
        GET /cats/health Cats.health
        GET /items/[id] GET
        POST /items/[id] POST
        GET / Home
        ANY /api/old old
        DELETE /todos/[...rest] DELETE
        """,
    )


def test_go():
    files = {
        "go.mod": "module shop",
        "main.go": """
            package main
            import ("net/http"; "github.com/gin-gonic/gin"; "shop/users")
            const base = "/api"
            func health(w http.ResponseWriter, r *http.Request) {}
            func main() {
                engine := gin.Default()
                users.Register(engine.Group(base + "/users"))
                http.HandleFunc("GET /health", health)
                inner := http.NewServeMux()
                inner.Handle("/ping", logged(http.HandlerFunc(health)))
                http.Handle("/ops/", http.StripPrefix("/ops", inner))
            }
            """,
        "users/users.go": """
            package users
            import "github.com/gin-gonic/gin"
            func Register(group *gin.RouterGroup) { group.GET("/:id", auth(), show) }
            func Forgotten(group *gin.RouterGroup) { group.POST("/lost", show) }
            func show(c *gin.Context) { cache.Get("/not", c) }
            """,
        "chi/chi.go": """
            package chi
            import "github.com/go-chi/chi/v5"
            type Server struct{ router chi.Router }
            func (s *Server) routes() {
                s.router.Route("/notes", func(r chi.Router) { r.With(paged).Get("/", s.list) })
                s.router.Mount("/admin", admin(s))
            }
            func New() *Server { return &Server{router: chi.NewRouter()} }
            func admin(s *Server) chi.Router { r := chi.NewRouter(); r.Delete("/{id}", s.list); return r }
            func (s *Server) list() {}
            """,
        "other/other.go": """
            package other
            import ("github.com/gorilla/mux"; "github.com/labstack/echo/v4")
            func one() {}
            func limit() {}
            func build() {
                v2 := mux.NewRouter().PathPrefix("/v2").Subrouter()
                v2.HandleFunc("/a", one).Methods("GET", "PUT")
                v2.Methods("POST").Path("/b").HandlerFunc(one)
                echo.New().Group("/e").GET("/c", one, limit)
            }
            """,
    }
    check(
        files,
        """
        GET /api/users/:id show
        POST …/lost show
        GET /health health
        ANY /ops/ping health
        GET /notes/ Server.list
        DELETE /admin/{id} Server.list
        GET /v2/a one
        PUT /v2/a one
        POST /v2/b one
        GET /e/c one
        """,
    )


def test_a_mount_that_is_not_followed_is_said_at_both_ends():
    source = """
        package main
        import "github.com/go-chi/chi/v5"
        func one() {}
        func main() { r := chi.NewRouter(); r.Get("/", one); r.Mount("/admin", registry["admin"]) }
        func other() { r := chi.NewRouter(); r.Get("/other", one); serve(r) }
        func admin() chi.Router { r := chi.NewRouter(); r.Get("/users", one); return r }
        """
    check({"main.go": source}, "GET / one\nANY /admin/* -\nGET /other one\nGET …/users one")


def test_spring_and_jax_rs():
    files = {
        "a/pom.xml": "",
        "a/src/main/resources/application.properties": "server.servlet.context-path=/shop\n",
        "a/Paths.java": 'class Paths { static final String PETS = "/pets"; }',
        "a/PetApi.java": 'interface PetApi { @GetMapping("/{id}") Pet one(int id); }',
        "a/Pets.java": """
            @RestController @RequestMapping(Paths.PETS)
            class Pets implements PetApi {
              public Pet one(int id) { return null; }
              @RequestMapping(path = {"/a", "/b"}, method = RequestMethod.PUT) void both() {}
            }
            """,
        "a/Remote.java": '@FeignClient("x") interface Remote { @GetMapping("/remote") void call(); }',
        "b/pom.xml": "",
        "b/Main.java": '@ApplicationPath("rest") class Main {}',
        "b/Books.java": '@Path("books") class Books { @GET void all() {} @POST @Path("{id}") void save() {} }',
    }
    check(
        files,
        """
        GET /shop/pets/{id} Pets.one
        PUT /shop/pets/a Pets.both
        PUT /shop/pets/b Pets.both
        GET /rest/books Books.all
        POST /rest/books/{id} Books.save
        """,
    )


def test_kotlin():
    files = {
        "Main.kt": """
            package shop

            const val VERSION = "v1"

            fun Application.module() {
                routing {
                    route("/api/$VERSION") {
                        authenticate("jwt") { orders() }
                    }
                }
            }
            """,
        "Orders.kt": """
            package shop

            fun Route.orders() {
                route("orders") {
                    get { call.respond(cache.get("/a") { 1 }) }
                    post("{id}") { call.respond(1) }
                }
            }
            """,
        "Pets.kt": """
            package shop

            @RestController
            @RequestMapping("/pets")
            class Pets(private val store: Store) {
                @GetMapping(value = ["/{id}"])
                fun one(id: Int) = store.find(id)
            }
            """,
    }
    check(files, "GET /api/v1/orders inline\nPOST /api/v1/orders/{id} inline\nGET /pets/{id} Pets.one")


def test_aspnet():
    files = {
        "Program.cs": """
            var app = WebApplication.CreateBuilder(args).Build();
            app.MapGroup("/todos").WithTags("a").MapTodos();
            app.MapGet("/", () => "hello");
            app.MapControllerRoute(name: "default", pattern: "{controller=Home}/{action=Index}/{id?}");
            """,
        "Todos.cs": """
            public static class Todos {
              public static RouteGroupBuilder MapTodos(this RouteGroupBuilder group) {
                group.MapPut("/{id}", Save);
                return group;
              }
              static void Save(int id) {}
            }
            """,
        "Controllers.cs": """
            [ApiController, Route("api/[controller]")]
            public abstract class BaseController : ControllerBase {}
            public class PetsController : BaseController {
              [HttpGet] public void All() {}
              [HttpPost("{id:int}/[action]")] public void FeedAsync(int id) {}
              [HttpDelete, Route("~/gone")] public void Gone() {}
              private void Helper() {}
            }
            public class HomeController : Controller {
              [HttpGet] public void About() {}
            }
            """,
    }
    check(
        files,
        """
        GET / inline
        PUT /todos/{id} Todos.Save
        GET /api/Pets PetsController.All
        POST /api/Pets/{id:int}/Feed PetsController.FeedAsync
        DELETE /gone PetsController.Gone
        GET /Home/About/{id?} HomeController.About
        """,
    )


def test_laravel_and_symfony():
    files = {
        "composer.json": "{}",
        "bootstrap/app.php": """<?php
            Application::configure()->withRouting(web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php');
            """,
        "routes/web.php": "<?php\nRoute::get('/', fn () => 1);\nrequire __DIR__.'/auth.php';",
        "routes/auth.php": "<?php\nRoute::post('login', 'PhotoController@store')->name('login');",
        "routes/api.php": r"""<?php
            use App\PhotoController;
            Route::prefix('v1')->middleware('auth')->group(function () {
                Route::apiResource('albums.photos', PhotoController::class)->only(['store', 'show']);
                Route::group(['prefix' => 'x'], fn () => Route::match(['put'], 'y', [PhotoController::class, 'show']));
            });
            """,
        "app/PhotoController.php": "<?php\nnamespace App;\nclass PhotoController {\nfunction store() {}\nfunction show() {}\n}",
        "config/routes.yaml": "controllers:\n    resource: ../src/Controller/\n    prefix: /{_locale}\n",
        "src/Controller/Blog.php": """<?php
            #[Route('/blog')]
            class Blog {
                #[Route('/{slug}', name: 'post', methods: ['GET'])]
                public function show() {}
            }
            """,
    }
    check(
        files,
        """
        GET / inline
        POST /login PhotoController.store
        POST /api/v1/albums/{album}/photos PhotoController.store
        GET /api/v1/albums/{album}/photos/{photo} PhotoController.show
        PUT /api/v1/x/y PhotoController.show
        GET /{_locale}/blog/{slug} Blog.show
        """,
    )


def test_rails_and_sinatra():
    files = {
        "config/routes.rb": """
            Rails.application.routes.draw do
              root "stories#index"
              resources :stories, only: %i[index show] do
                post :vote, on: :member
                resource :cover, only: :update
              end
              draw :admin
              get "old/:id" => "stories#show"
              mount Sidekiq::Web => "/jobs"
            end
            """,
        "config/routes/admin.rb": "namespace :admin do\n  resources :stories, only: :destroy\nend\n",
        "app/controllers/stories_controller.rb": """
            class StoriesController < ApplicationController
              def index; end
              def show; end
              def vote; end
            end
            """,
        "app/controllers/admin/stories_controller.rb": """
            module Admin
              class StoriesController < ApplicationController
                def destroy; end
              end
            end
            """,
        "side.rb": 'class Side < Sinatra::Base\n  get("/hi/:name") { 1 }\nend\nmap "/side" do\n  run Side\nend\n',
    }
    check(
        files,
        """
        GET / StoriesController.index
        GET /stories StoriesController.index
        GET /stories/:id StoriesController.show
        POST /stories/:id/vote StoriesController.vote
        PUT /stories/:story_id/cover -
        PATCH /stories/:story_id/cover -
        DELETE /admin/stories/:id Admin.StoriesController.destroy
        GET /old/:id StoriesController.show
        ANY /jobs/* -
        GET /side/hi/:name inline
        """,
    )


def test_rust():
    files = {
        "Cargo.toml": '[package]\nname = "shop"',
        "src/main.rs": """
            mod users;
            use axum::{routing::get, Router};
            fn axum_app() -> Router { Router::new().nest("/users", users::router()).layer(trace()) }
            fn actix_app() {
                HttpServer::new(|| App::new().service(web::scope("/v1").service(users::ping).configure(more)));
            }
            fn more(config: &mut web::ServiceConfig) { config.route("/more", web::put().to(users::list)); }
            fn rocket_app() { rocket::build().mount("/r", routes![users::ping]); }
            """,
        "src/users.rs": """
            use axum::{routing::get, Router};
            pub fn router() -> Router { Router::new().route("/", get(list).post(|| async { 1 })) }
            pub async fn list() {}
            #[get("/ping")]
            pub async fn ping() {}
            """,
    }
    check(
        files, "GET /users list\nPOST /users inline\nGET /v1/ping ping\nPUT /v1/more list\nGET /r/ping ping"
    )


def test_crow():
    source = 'int main() {\nCROW_ROUTE(app, "/add/<int>").methods("POST"_method)([](int a) { return a; });\n}'
    check({"main.cpp": source}, "POST /add/<int> inline")


def test_a_long_chain_and_a_circle():
    chain = "".join(f'.route("/n{number}", get(one))' for number in range(1200))
    graph = graph_of({"main.rs": f"fn one() {{}}\nfn app() -> Router {{ Router::new(){chain} }}"})
    assert len(graph.routes.listing.routes) == 1200
    circle = 'a = APIRouter()\nb = APIRouter()\na.include_router(b)\nb.include_router(a)\n@a.get("/x")\ndef x(): ...'
    check({"circle.py": circle}, "GET …/x x")


def test_what_nests_too_deeply_is_said():
    deep = "app = Flask(" + "[" * 200 + "]" * 200 + ")"
    assert graph_of({"deep.py": deep}).routes.listing.warnings == [
        "deep.py nests too deeply for all its routes to be read"
    ]


@pytest.mark.parametrize(
    ("route", "fitting", "other"),
    [
        ("/files/<path:name>", "/files/a/b", "/file/a"),
        ("/files/*rest", "/files/a/b", "/a"),
        ("/a/{id}.json", "/a/7.json", "/a/7.xml"),
        ("/a/{id?}", "/a", "/a/7/8"),
        ("/a/:id(\\d+)/b", "/a/7/b", "/a/7"),
        ("/a(/:page)", "/a/2", "/b/2"),
        ("/a(/:page)", "/a", "/a/2/3"),
        ("…/", "/", "/a"),
        ("/@:name", "/@ann", "/ann"),
        ("/docs/[[...slug]]", "/docs", "/doc"),
    ],
)
def test_parameters_in_any_spelling(route, fitting, other):
    assert paths.matches(route, paths.requested(fitting))
    assert not paths.matches(route, paths.requested(other))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["a", "b.json", "{x}", "<int:x>", ":x", "[x]", "(?P<x>[^/]+)"]), max_size=6))
def test_a_route_matches_itself_filled_in(segments):
    request = [one if one[0] in "ab" else "7" for one in segments]
    route = "/" + "/".join(segments)
    assert paths.matches(route, paths.requested("/" + "/".join(request)))
    assert not paths.matches(route, paths.requested("/" + "/".join([*request, "more"])))


def test_a_path_that_is_joined_from_several_strings():
    graph = graph_of(
        {
            "app.py": """
                from flask import Flask
                app = Flask(__name__)
                @app.get("/user/<name>")
                def profile(name): ...
                @app.get("/user/<name>/card")
                def summary(name): ...
                @app.delete("/user/<name>/card")
                def tear(name): ...
                """,
            "page.js": """
                function hover(event) { fetch('/user/' + event.target.text.trim() + '/card', {method: 'GET'}) }
                function drop(name) { fetch('/user/' + name + '/card', {method: 'DELETE'}) }
                function open(name) { fetch('/user/' + name + '?tab=1') }
                function show(name) { fetch('/user/' + name).then(page => page + '/card') }
                """,
            "page.php": "<?php function ask($name) { $client->get('/user/' . $name . '/card'); }",
        }
    )
    users = {name: sorted(edges(graph, f"app.py:{name}", "in")) for name in ("profile", "summary", "tear")}
    assert users == {
        "profile": ["?references open", "?references show"],
        "summary": ["?references ask", "?references hover"],
        "tear": ["?references drop"],
    }

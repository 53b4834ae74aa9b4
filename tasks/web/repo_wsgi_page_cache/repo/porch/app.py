"""The WSGI application."""

from functools import partial
from http import HTTPStatus

from .messages import HTTPError, Request, Response
from .routing import Route, resolve


def _answer(function, request):
    """Whatever an inner layer does, the layer around it gets a Response."""
    try:
        result = function(request)
    except HTTPError as error:
        return error.response()
    return Response(result) if isinstance(result, str | bytes) else result


class App:
    def __init__(self):
        self._routes = []
        self._names = {}
        self._middleware = []

    def add(self, method, pattern, handler, name=None):
        """`handler(request, **values)` returns a Response, text or bytes."""
        route = Route(method, pattern, handler)
        self._routes.append(route)
        if name is not None:
            self._names[name] = route

    def use(self, middleware):
        """`middleware(request, call_next)`. The first one added is the outermost."""
        self._middleware.append(middleware)

    def url_for(self, name, /, **values):
        """Raises KeyError for an unknown name or a missing value."""
        return self._names[name].build(values)

    def handle(self, request):
        request.app = self
        layer = partial(_answer, self._dispatch)
        for middleware in reversed(self._middleware):
            layer = partial(_answer, partial(self._wrap, middleware, layer))
        return layer(request)

    @staticmethod
    def _wrap(middleware, inner, request):
        return middleware(request, inner)

    def _dispatch(self, request):
        handler, values = resolve(self._routes, request.method, request.path)
        return handler(request, **values)

    def __call__(self, environ, start_response):
        request = Request(environ)
        response = self.handle(request)
        headers = dict(response.headers)
        if response.status not in (204, 304):
            headers["content-length"] = str(len(response.body))
        status = HTTPStatus(response.status)
        start_response(f"{status.value} {status.phrase}", list(headers.items()))
        return [b"" if request.method == "HEAD" else response.body]

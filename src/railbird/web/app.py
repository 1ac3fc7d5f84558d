"""The routes: the page, its files, and one for running a job."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path

from jinja2 import PackageLoader
from polars.exceptions import PanicException
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartException
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from railbird import progress
from railbird.api.result import AnyResult
from railbird.errors import InputError, SolverError
from railbird.reading.limits import MEGABYTE
from railbird.report import html
from railbird.report.workbook import workbook
from railbird.web.guards import HOSTS, OwnPageOnly
from railbird.web.jobs import JOBS
from railbird.web.readings import reading_of
from railbird.web.refusals import PageWording, Refusal, refusal
from railbird.web.submission import MOST_BYTES, Submission, submission
from railbird.wording import worded_by

HERE = Path(__file__).parent
# A wheel has the examples inside the package, and a checkout has them at its root.
EXAMPLES = next(filter(Path.is_dir, [HERE.parent / "examples"]), HERE.parents[2] / "examples")
# Every file that can be asked for. A request only ever picks from these.
FILES = {
    f"assets/{path.name}": path for folder in (html.ASSETS, HERE / "assets") for path in folder.iterdir()
} | {f"examples/{path.name}": path for path in map(EXAMPLES.joinpath, ("bets.csv", "card.csv", "slate.csv"))}
# Said outright, because Windows may have other ideas, and a browser runs no script of the wrong type.
MEDIA = {".css": "text/css", ".csv": "text/csv", ".js": "text/javascript", ".svg": "image/svg+xml"}
DOWNLOADS: dict[str, Callable[[AnyResult], str | bytes]] = {"html": html.page, "xlsx": workbook}
TOO_LARGE = (
    f"That is past the page's limit of {MOST_BYTES // MEGABYTE} MB. The railbird command takes larger files."
)

templates = html.templates.overlay(loader=PackageLoader("railbird.web"))


class AbandonedError(Exception):
    """Nobody is waiting for this job any more."""


async def home(request: Request) -> Response:
    page = templates.get_template("page.html")
    return HTMLResponse(page.render(jobs=JOBS.values(), limit=MOST_BYTES, too_large=TOO_LARGE))


async def file(request: Request) -> Response:
    if not (path := FILES.get(request.path_params["name"])):
        raise HTTPException(404)
    return FileResponse(path, media_type=MEDIA[path.suffix])


async def job(request: Request) -> Response:
    """Run a job on a thread, which stops at its next step if the page stops waiting."""
    name, suffix = request.path_params["job"], request.path_params.get("suffix")
    if name not in JOBS or suffix not in (None, *DOWNLOADS):
        raise HTTPException(404)
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        raise HTTPException(415, "Send the form as multipart/form-data.")
    try:
        sent = await submission(JOBS[name], request)
    except MultiPartException as error:
        raise HTTPException(400, error.message) from None

    # Once the body is read, the only message left to receive is that the other end has gone.
    gone = asyncio.ensure_future(request.receive())

    def stop_if_gone(label: str, done: int, total: int) -> None:
        if gone.done():
            raise AbandonedError

    progress.listener.set(stop_if_gone)
    try:
        with worded_by(PageWording(sent.job)):
            if suffix:
                return await run_in_threadpool(_download, sent, suffix)
            return await run_in_threadpool(_answer, sent, "readings" in request.query_params)
    except AbandonedError:
        return Response(status_code=204)
    except (Exception, PanicException):
        logging.getLogger(__name__).exception("railbird: a job failed")
        message = "Railbird failed on this input, which is a bug. The terminal has the details."
        return JSONResponse({"error": Refusal(field=None, message=message)}, 500)
    finally:
        gone.cancel()


def _answer(sent: Submission, with_readings: bool) -> Response:
    """The result or the refusal, and how the files were read if that is asked."""
    answer: dict[str, object] = {}
    if with_readings:
        panel, slots = templates.get_template("reading.html"), sent.job.slots
        answer["readings"] = {
            name: panel.render(reading_of(name, sent)) for name in slots if sent.uploads[name]
        }
    if not sent.is_complete:
        return JSONResponse(answer | {"result": None})
    try:
        return JSONResponse(answer | {"result": html.fragment(sent.run())})
    except (InputError, SolverError) as error:
        return JSONResponse(answer | {"error": refusal(error, sent)}, 422)


def _download(sent: Submission, suffix: str) -> Response:
    try:
        if not sent.is_complete:
            raise InputError("there is nothing to download yet.", "Fill in the form.")
        content = DOWNLOADS[suffix](sent.run())
    except (InputError, SolverError) as error:
        return JSONResponse({"error": refusal(error, sent)}, 422)
    headers = {"Content-Disposition": f'attachment; filename="railbird-{sent.job.name}.{suffix}"'}
    return Response(content, media_type="application/octet-stream", headers=headers)


app = Starlette(
    routes=[
        Route("/", home),
        Route("/jobs/{job}", job, methods=["POST"]),
        Route("/jobs/{job}/{suffix}", job, methods=["POST"]),
        Route("/{name:path}", file),
    ],
    middleware=[
        Middleware(OwnPageOnly),
        Middleware(TrustedHostMiddleware, allowed_hosts=HOSTS),
        # The megabyte is for the form's own fields.
        Middleware(RequestBodyLimitMiddleware, max_body_size=MOST_BYTES + MEGABYTE),
    ],
)

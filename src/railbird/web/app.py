"""The routes: the page, its files, and one for running a job."""

import asyncio
import logging
from io import BytesIO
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
from railbird.errors import InputError, SolverError
from railbird.reading.limits import MEGABYTE
from railbird.report import html
from railbird.report.exports import WRITERS
from railbird.report.settings import with_settings
from railbird.web.guards import HOSTS, OwnPageOnly
from railbird.web.jobs import JOBS
from railbird.web.readings import reading_of
from railbird.web.refusals import PageWording, Refusal, refusal
from railbird.web.submission import MOST_BYTES, MOST_FILES, Submission, submission
from railbird.wording import worded_by

HERE = Path(__file__).parent
# A wheel has the examples inside the package, and a checkout has them at its root.
EXAMPLES = next(filter(Path.is_dir, [HERE.parent / "examples"]), HERE.parents[2] / "examples")
# Every file that can be asked for. A request only ever picks from these.
FILES = {
    f"assets/{path.name}": path for folder in (html.ASSETS, HERE / "assets") for path in folder.iterdir()
} | {
    f"examples/{name}": EXAMPLES / name
    for job in JOBS.values()
    for slot, name in job.examples.items()
    if slot in job.slots
}
# Said outright, because Windows may have other ideas, and a browser runs no script of the wrong type.
MEDIA = {".css": "text/css", ".csv": "text/csv", ".js": "text/javascript", ".svg": "image/svg+xml"}
DOWNLOADS = ("html", "xlsx", "csv")
# Settings that describe one card or slate, and so are cleared when another takes its place.
OF_FILE = ("independent", "bookmakers", "as_of", "places", "form_order")
LIMITS = {
    "bytes": MOST_BYTES,
    "files": MOST_FILES,
    "message": f"is past the page's limit of {MOST_BYTES // MEGABYTE} MB or {MOST_FILES} files in all. "
    "Remove it, or use the railbird command.",
}

templates = html.templates.overlay(loader=PackageLoader("railbird.web"))


class AbandonedError(Exception):
    """Nobody is waiting for this job any more."""


async def home(request: Request) -> Response:
    page = templates.get_template("page.html")
    return HTMLResponse(page.render(jobs=JOBS, of_file=OF_FILE, limits=LIMITS))


async def file(request: Request) -> Response:
    if not (path := FILES.get(request.path_params["name"])):
        raise HTTPException(404)
    return FileResponse(path, media_type=MEDIA.get(path.suffix, "application/octet-stream"))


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
            return await run_in_threadpool(_answer, sent, suffix, request.query_params.get("reading"))
    except (InputError, SolverError) as error:
        return JSONResponse({"error": refusal(error, sent)}, 422)
    except AbandonedError:
        return Response(status_code=204)
    except (Exception, PanicException):
        logging.getLogger(__name__).exception("railbird: a job failed")
        message = "Railbird failed on this input, which is a bug. The terminal has the details."
        return JSONResponse({"error": Refusal(field=None, file=None, message=message)}, 500)
    finally:
        gone.cancel()


def _answer(sent: Submission, suffix: str | None, reading: str | None) -> Response:
    if suffix:
        return _download(sent, suffix)
    if reading:
        return _reading(sent, reading)
    return JSONResponse({"result": html.fragment(sent.run()) if sent.is_complete else None})


def _reading(sent: Submission, asked: str) -> Response:
    """How one file was read. The second in the slot `bets` is asked for as "bets.1"."""
    files = {f"{slot}.{at}": (slot, at) for slot, held in sent.uploads.items() for at in range(len(held))}
    panel = templates.get_template("reading.html")
    return JSONResponse({"reading": panel.render(reading_of(sent, *files[asked])) if asked in files else ""})


def _download(sent: Submission, suffix: str) -> Response:
    if not sent.is_complete:
        raise InputError("there is nothing to download yet.", "Fill in the form.")
    WRITERS[f".{suffix}"](with_settings(sent.run(), sent.job.options, sent.arguments()), content := BytesIO())
    headers = {"Content-Disposition": f'attachment; filename="railbird-{sent.job.name}.{suffix}"'}
    return Response(content.getvalue(), media_type="application/octet-stream", headers=headers)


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

"""Files on their way in and out. An upload streams straight into the job's folder."""

import asyncio
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.requests import ClientDisconnect

from castwell.app import messages
from castwell.app.session import Session
from castwell.core.errors import InputError
from castwell.core.files import read_bytes, replacing
from castwell.site.editing.uploads import LIMIT_MB, Arrived, place_for, staging, take_in
from castwell.site.report.issuing import HTML, PDF, WORKBOOK

DELIVERABLES = {PDF: "PDF", WORKBOOK: "Workbook", HTML: "Web page"}


def download_address(file: str, revision: str | None = None) -> str:
    return "/download?" + urlencode({"file": file} | ({} if revision is None else {"revision": revision}))


def routes(session: Session) -> APIRouter:
    router = APIRouter()

    @router.put("/upload")
    async def upload(name: str, request: Request) -> Response:
        session.arriving += 1
        try:
            arrived = await _receive(session, name, request)
        except InputError as error:
            return JSONResponse({"refused": session.short(error)}, 400)
        except ClientDisconnect:
            return Response(status_code=400)
        finally:
            session.arriving -= 1
        return JSONResponse({k: v and v.relative_to(session.folder).as_posix() for k, v in arrived._asdict().items()})

    @router.get("/download")
    def download(file: str, revision: str | None = None) -> Response:
        try:
            content = _deliverable(session, file, revision)
        except InputError as error:
            return PlainTextResponse(session.short(error), 404)
        title = session.job.title if session.job else session.folder.name
        number, _, last = (revision or "").rpartition("/")
        which = f"{f'report {number} ' if number else ''}revision {last}" if last else "draft"
        name = f"{title[:80]} {which}.{file.rpartition('.')[2]}"
        headers = {
            "Content-Disposition": f"attachment; filename*=utf-8''{quote(name, '')}",
            "Cache-Control": "no-store",
        }
        return Response(content, headers=headers, media_type="application/octet-stream")

    return router


async def _receive(session: Session, name: str, request: Request) -> Arrived:
    target, size = place_for(session.folder, name), 0
    too_large = messages.TOO_LARGE(name, limit_mb=LIMIT_MB)
    if int(request.headers.get("content-length", 0)) > LIMIT_MB * 1e6:
        raise too_large
    with staging(session.folder) as staged:
        with replacing(staged) as file:
            async for chunk in request.stream():
                if (size := size + len(chunk)) > LIMIT_MB * 1e6:
                    raise too_large
                await asyncio.to_thread(file.write, chunk)
        return await asyncio.to_thread(take_in, session.folder, staged, target)


def _deliverable(session: Session, file: str, revision: str | None) -> bytes:
    if file not in DELIVERABLES:
        raise messages.NO_REPORT()
    if revision is None:
        return read_bytes(session.reports / file, 2000)
    for name, content in session.history().issued_files(revision):
        if name == file:
            return content
    raise messages.NO_REPORT()

"""`enlarge`: images are scaled up to a long side, and places in the reply scaled back."""

import io
from dataclasses import replace
from functools import lru_cache

from benchproof.backends.base import Backend
from benchproof.backends.layers.layer import Inner, Layer, whole_argument, with_prompt
from benchproof.backends.layers.positions import check_no_place, form_of, moved, restated
from benchproof.core.chat import ChatRequest, Reply
from benchproof.core.decisions import Decision, DecisionRequest
from benchproof.core.images import Image
from benchproof.core.settings import ModelSettings
from benchproof.core.workload import Request


class Enlarge(Layer):
    name = "enlarge"
    verbs = ("chat", "decide")

    def __init__(self, argument: str | None, settings: ModelSettings) -> None:
        given = "1536" if argument is None else argument
        self.long_side = whole_argument(self.name, given, "a long side in pixels", 64, 8000)
        self.argument = str(self.long_side)

    async def chat(self, model: Inner, request: ChatRequest) -> Reply:
        if not self._applies(model.backend, request):
            return await model.skip(request)  # type: ignore[no-any-return]
        form, asked = form_of(request), self._chat(request)
        reply = await model.chat(asked, "ask")
        if form is None:
            check_no_place(request, reply)
        back = moved(reply, form, asked.images[0].size, request.images[0].size)
        if back is not reply:
            model.count("scaled_back")
        return back

    async def decide(self, model: Inner, request: DecisionRequest) -> Decision:
        if not self._applies(model.backend, request):
            return await model.skip(request)  # type: ignore[no-any-return]
        return await model.decide(self._decision(request), "ask")

    def foresee(self, backend: Backend, request: Request) -> list[Request]:
        if not self._applies(backend, request):
            return [request]
        if isinstance(request, DecisionRequest):
            return [self._decision(request)]
        return [self._chat(request) if isinstance(request, ChatRequest) else request]

    def _applies(self, backend: Backend, request: Request) -> bool:
        is_small = (max(image.size) < self.long_side for image in request.images)
        return backend.capabilities.images and any(is_small)

    def _chat(self, request: ChatRequest) -> ChatRequest:
        form = form_of(request)
        messages = (replace(each, images=self._images(each.images)) for each in request.messages)
        asked = replace(request, messages=tuple(messages))
        if form in (None, "relative"):
            return asked
        return with_prompt(asked, restated(asked.messages[-1].content, asked.images[0].size))

    def _decision(self, request: DecisionRequest) -> DecisionRequest:
        form_of(request)
        return replace(request, images=self._images(request.images))

    def _images(self, images: tuple[Image, ...]) -> tuple[Image, ...]:
        return tuple(_enlarged(image, self.long_side) for image in images)


# The questions about one image are neighbours, and an outer layer asks about it several times.
@lru_cache(maxsize=4)
def _enlarged(image: Image, long_side: int) -> Image:
    import PIL.Image

    if (factor := long_side / max(image.size)) <= 1:
        return image
    size = (round(image.size[0] * factor), round(image.size[1] * factor))
    file = io.BytesIO()
    image.picture().resize(size, PIL.Image.Resampling.LANCZOS).save(file, "PNG", compress_level=1)
    return Image(file.getvalue())

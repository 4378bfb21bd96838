"""Checking, storing and serving the images that items show."""

import hashlib
import re
from dataclasses import dataclass
from io import BytesIO
from uuid import uuid4

from django.http import FileResponse
from lxml import etree
from PIL import Image, ImageOps

from itembank.errors import Refusal
from itembank.models import Bank
from itembank.models.media import Media

MAX_IMAGE_BYTES = 5_000_000
MAX_PIXELS = 25_000_000
CONTENT_TYPES = {
    "png": "image/png",
    "jpg": "image/jpeg",
    "gif": "image/gif",
    "webp": "image/webp",
    "svg": "image/svg+xml",
}
_NOT_AN_IMAGE = "The file is not a PNG, JPEG, GIF, WebP or SVG image, or it is damaged."
_SVG = "http://www.w3.org/2000/svg"
_DRAWING = (
    "svg g defs symbol use path rect circle ellipse line polyline polygon text tspan textPath marker pattern clipPath "
    "mask linearGradient radialGradient stop image style switch a filter feBlend feColorMatrix feComposite feFlood "
    "feGaussianBlur feMerge feMergeNode feOffset feDropShadow"
)
_DRAWING_TAGS = {f"{{{_SVG}}}{name}" for name in _DRAWING.split()}
_INSIDE = re.compile(r"#|data:image/(png|jpeg|gif|webp);")
_REACHES_OUT = re.compile(r"""url\((?!\s*['"]?#)|@import|image-set|\\""", re.IGNORECASE)


@dataclass(frozen=True)
class CleanImage:
    name: str
    content: bytes


def clean_image(content: bytes) -> CleanImage:
    """The image as it would be kept. Refuses anything that is not one."""
    if len(content) > MAX_IMAGE_BYTES:
        raise Refusal(f"An image may be at most {MAX_IMAGE_BYTES // 1_000_000} MB.")
    is_xml = content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    ending, content = ("svg", _clean_svg(content)) if is_xml else _checked_bitmap(content)
    return CleanImage(f"{hashlib.sha256(content).hexdigest()[:20]}.{ending}", content)


def store_image(bank: Bank, image: CleanImage) -> Media:
    """Keep an image once, for an action that has checked its actor. A rollback leaves only an unused file."""
    name, content = image.name, image.content
    path = Media(bank=bank, name=name).path
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(uuid4().hex)
        unfinished.write_bytes(content)
        unfinished.replace(path)
    details = {"content_type": CONTENT_TYPES[path.suffix[1:]], "size": len(content)}
    return Media.objects.get_or_create(bank=bank, name=name, defaults=details)[0]


def image_response(media: Media) -> FileResponse:
    """The reply for a reader whose right to see the image has been checked."""
    headers = {"Content-Security-Policy": "default-src 'none'; img-src data:; style-src 'unsafe-inline'; sandbox"}
    return FileResponse(media.path.open("rb"), content_type=media.content_type, headers=headers)


def _checked_bitmap(content: bytes) -> tuple[str, bytes]:
    try:
        image = Image.open(BytesIO(content), formats=["PNG", "JPEG", "GIF", "WEBP"])
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        image.load()
    except Image.DecompressionBombError:
        raise Refusal(f"An image may have at most {MAX_PIXELS // 1_000_000} million pixels.") from None
    except OSError, SyntaxError, ValueError:
        raise Refusal(_NOT_AN_IMAGE) from None
    kind = "JPEG" if image.format == "MPO" else str(image.format)
    if image.getexif():
        # A photograph's notes can tell where it was taken, or what it shows.
        bare = BytesIO()
        ImageOps.exif_transpose(image).save(bare, kind, quality=92, exif=b"", icc_profile=image.info.get("icc_profile"))
        content = bare.getvalue()
    return kind.lower().replace("jpeg", "jpg"), content


def _clean_svg(content: bytes) -> bytes:
    """The drawing alone: no script, no title that could name the answer, and nothing that loads from elsewhere."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError:
        raise Refusal(_NOT_AN_IMAGE) from None
    if root.tag != f"{{{_SVG}}}svg":
        raise Refusal(_NOT_AN_IMAGE)
    etree.strip_elements(root, etree.Entity, with_tail=False)
    for node in list(root.iter()):
        is_style = node.tag == f"{{{_SVG}}}style"
        if node.tag not in _DRAWING_TAGS or (is_style and _REACHES_OUT.search("".join(node.itertext()))):
            node.tag = "unwanted"
        for name, value in node.items():
            local = etree.QName(name).localname.lower()
            is_safe = _INSIDE.match(value) if local == "href" else not _REACHES_OUT.search(value)
            if local.startswith("on") or local == "base" or not is_safe:
                del node.attrib[name]
    etree.strip_elements(root, "unwanted", with_tail=False)
    return bytes(etree.tostring(root, encoding="utf-8"))

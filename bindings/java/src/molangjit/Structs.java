package molangjit;

/** The offsets and sizes of the structs of {@code molang.h} on a 64-bit machine. A test has a C compiler check them. */
final class Structs {
    private Structs() { }

    interface CText {
        int DATA = 0, LEN = 8, SIZEOF = 16;
    }

    interface CValue {
        int KIND = 0, NUMBER = 4, ENTITY = 8, TEXT = 16, ENTITIES = 32, NAMES = 40, MEMBERS = 48, COUNT = 56,
                SIZEOF = 64;
    }

    interface CPlay {
        int ANIMATION = 0, NEXT_STATE = 8, STOP_EXPRESSION = 16, LAYER = 24, BLEND_OUT = 32, SIZEOF = 40;
    }

    interface CMatrix {
        int ROWS = 0, SIZEOF = 48;
    }

    interface CSound {
        int NAME = 0, POSITION = 16, INDEX = 32, SIZEOF = 40;
    }

    interface CDraw {
        int MODEL = 0, TEXTURES = 4, TEXTURE_NAMES = 16, OVERLAY_COLOR = 64, UV_OFFSET = 80, UV_SCALE = 88,
                IS_BODY = 96, IGNORES_LIGHTING = 97, SIZEOF = 104;
    }

    interface CMaterial {
        int BLEND = 0, CUTOUT = 1, LAYERING = 2, IS_TWO_SIDED = 3, IS_EMISSIVE = 4, IS_DYED = 5, SIZEOF = 6;
    }

    interface CPart {
        int MATERIAL = 0, IS_VISIBLE = 6, SIZEOF = 7;
    }

    interface CCall {
        int ENTITY = 0, ARGUMENTS = 8, ARGUMENT_COUNT = 16, SIZEOF = 24;
    }

    interface CQuery {
        int NAME = 0, CALLBACK = 8, USER = 16, IS_PURE = 24, SIZEOF = 32;
    }

    interface CWorld {
        int USER = 0, IS_ALIVE = 8, GET = 16, SET = 24, SIZEOF = 32;
    }

    interface CEngineOptions {
        int QUERIES = 0, QUERY_COUNT = 8, NAMESPACES = 16, NAMESPACE_COUNT = 24, WORLD = 32, ALL_INPUTS = 64,
                INTERPRETS = 65, SIZEOF = 72;
    }

    interface CItem {
        int TEXT = 0, DETAIL = 16, HELP = 32, FILE = 48, LINE = 64, COLUMN = 72, NUMBER = 80, START = 88, END = 96,
                IS_ERROR = 104, SIZEOF = 112;
    }

    interface CModel {
        int ENTITY_TYPE = 0, SKIN = 8, INDEX = 16, SIZEOF = 24;
    }

    interface CBounds {
        int MIN = 0, MAX = 12, SIZEOF = 24;
    }

    interface CImage {
        int PATH = 0, RGBA = 8, WIDTH = 16, HEIGHT = 20, SIZEOF = 24;
    }

    interface CMesh {
        int VERTICES = 0, VERTEX_COUNT = 8, INDICES = 16, INDEX_COUNT = 24, BONES = 32, BONE_COUNT = 40, SIZEOF = 48;
    }

    interface CTick {
        int POSITION = 0, YAW = 24, HEAD_YAW = 28, PITCH = 32, IS_AIRBORNE = 36, SIZEOF = 48;
    }

    interface CPoint {
        int POSITION = 0, SIZEOF = 24;
    }

    interface CFile {
        int PATH = 0, BYTES = 8, BYTE_COUNT = 16, SIZEOF = 24;
    }

    interface CPack {
        int PATH = 0, BYTES = 8, BYTE_COUNT = 16, FILES = 24, FILE_COUNT = 32, SIZEOF = 40;
    }

    interface CArray {
        int NAME = 0, ELEMENTS = 8, ELEMENT_COUNT = 16, SIZEOF = 24;
    }

    interface COptions {
        int VERSION = 0, SUBPACK = 8, ARRAYS = 16, ARRAY_COUNT = 24, IS_JAVA = 32, IS_STRICT = 33, UNSET_IS_ZERO = 34,
                SIZEOF = 40;
    }

    interface CPlacement {
        int POSITION = 0, ROTATION = 12, VELOCITY = 28, ENTITY_SIZE = 40, ENTITY = 56, IS_BOUND = 64, SIZEOF = 72;
    }

    interface CSweep {
        int FROM = 0, TO = 12, NORMAL = 24, SIZEOF = 36;
    }

    interface CTerrain {
        int USER = 0, SWEEP = 8, IS_IN_BLOCKS = 16, SIZEOF = 24;
    }

    interface CSprites {
        int TEXTURE = 0, MATERIAL = 16, IS_LIT = 22, COUNT = 24, SIZEOF = 32;
    }
}

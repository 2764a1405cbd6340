"""Eight floats in one instruction, which numba does not make of a loop so short."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

WIDTH = 8


@intrinsic
def add_row(typing_context: Any, target: Any, row: Any, source: Any, source_row: Any) -> Any:
    """`target[row] += source[source_row]`, for contiguous float32 arrays of `WIDTH` columns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), WIDTH)
        to, origin = (
            builder.gep(
                builder.bitcast(context.make_array(table)(context, builder, array).data, vector.as_pointer()), [at]
            )
            for array, at in (arguments[:2], arguments[2:])
        )
        builder.store(builder.fadd(builder.load(to, align=4), builder.load(origin, align=4)), to, align=4)

    table = types.Array(types.float32, 2, "C")
    return types.void(table, types.intp, table, types.intp), generate

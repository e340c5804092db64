#include "mutation/c_front_end/finders.h"

static gboolean is_pointer(CXCursor cursor)
{
    return clang_getCanonicalType(clang_getCursorType(cursor)).kind == CXType_Pointer;
}

static gboolean is_integer(CXCursor cursor)
{
    const enum CXTypeKind kind = clang_getCanonicalType(clang_getCursorType(cursor)).kind;
    return (kind >= CXType_Bool && kind <= CXType_Int128) || kind == CXType_Enum;
}

/* libclang does not name a node's operator: it is the token written between the operands. */
static void find_binary_operator(unit *source, CXCursor expression)
{
    g_autoptr(GArray) operands = cursor_children(expression);
    if (operands->len != 2)
        return;
    const CXCursor left = g_array_index(operands, CXCursor, 0), right = g_array_index(operands, CXCursor, 1);
    const int left_end = unit_end_token(source, left);
    int at = unit_first_token(source, right) - 1;
    while (unit_token_is(source, at, "(") && unit_token(source, at - 1)->kind == CXToken_Identifier)
        at -= 2; /* The right operand starts in a macro's argument. */
    if (left_end == NO_TOKEN || at < left_end || unit_token(source, at)->kind != CXToken_Punctuation)
        return;
    /* Neither "pointer + pointer" nor "number - pointer" compiles. */
    if ((unit_token_is(source, at, "+") || unit_token_is(source, at, "-")) && !is_integer(right) &&
        (is_pointer(expression) || is_integer(expression)))
        return;
    unit_add_site(source, "operator", at, at + 1);
}

static void find_unary_operator(unit *source, CXCursor expression, CXCursor parent)
{
    const int first = unit_first_token(source, expression), end = unit_end_token(source, expression);
    const CXCursor operand = cursor_last_child(expression);
    const gboolean is_prefix = first < unit_first_token(source, operand);
    const gboolean is_postfix = end > unit_end_token(source, operand);
    const int at = is_prefix ? first : end - 1;
    /* A for loop's own step is left to the loop operators: turned round, it only runs off the end. */
    const gboolean steps_loop = parent.kind == CXCursor_ForStmt && unit_token_is(source, end, ")");
    const gboolean is_step = unit_token_is(source, at, "++") || unit_token_is(source, at, "--");
    if (is_prefix && (unit_token_is(source, at, "-") || unit_token_is(source, at, "+")))
        unit_add_site(source, "sign", at, at + 1);
    else if ((is_prefix || is_postfix) && is_step && !steps_loop)
        unit_add_site(source, "operator", at, at + 1);
}

static void find_number(unit *source, CXCursor literal, CXCursor parent)
{
    const int at = unit_first_token(source, literal);
    const gboolean is_null_pointer = parent.kind == CXCursor_UnexposedExpr && is_pointer(parent);
    if (unit_token(source, at)->kind == CXToken_Literal && !is_null_pointer)
        unit_add_site(source, "number", at, at + 1);
}

static void find_string(unit *source, CXCursor literal)
{
    const int first = unit_first_token(source, literal), end = unit_end_token(source, literal);
    gboolean empty = TRUE;
    for (int i = first; i < end; i++) {
        if (*unit_token(source, i)->text != '"')
            return; /* Wide, or partly a macro's. */
        empty &= unit_token_is(source, i, "\"\"");
    }
    if (first < end)
        unit_add_site(source, empty ? "empty_string" : "string", first, end);
}

void find_expression_sites(unit *source, CXCursor expression, CXCursor parent)
{
    switch (expression.kind) {
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        find_binary_operator(source, expression);
        break;
    case CXCursor_UnaryOperator:
        find_unary_operator(source, expression, parent);
        break;
    case CXCursor_IntegerLiteral:
    case CXCursor_FloatingLiteral:
    case CXCursor_CharacterLiteral:
        find_number(source, expression, parent);
        break;
    case CXCursor_StringLiteral:
        find_string(source, expression);
        break;
    default:
        break;
    }
}

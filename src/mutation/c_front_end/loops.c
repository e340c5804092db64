#include "mutation/c_front_end/finders.h"

/* Where the parts of "for (A; B; C)" end. */
typedef struct {
    int open, first_semicolon, second_semicolon, close;
} for_header;

static json_t *span(const unit *source, int first, int end)
{
    return json_pack("[I,I]", (json_int_t)unit_token(source, first)->start,
                     (json_int_t)unit_token(source, end - 1)->end);
}

/* "++" or "--" when the loop's step is that, or "+= 1" or "-= 1", on the variable; else "". */
static const char *unit_step(const unit *source, const for_header *header, const char *variable)
{
    const int at = header->second_semicolon + 1, length = header->close - at;
    const gboolean starts_with_it = unit_token_is(source, at, variable);
    if (length == 2 && (starts_with_it || unit_token_is(source, at + 1, variable)))
        return unit_token(source, starts_with_it ? at + 1 : at)->text;
    if (length != 3 || !starts_with_it || !unit_token_is(source, at + 2, "1"))
        return "";
    return unit_token_is(source, at + 1, "+=") ? "++" : unit_token_is(source, at + 1, "-=") ? "--" : "";
}

/* Whether the tokens are one operand of a comparison, which does not depend on the variable. */
static gboolean is_fixed_operand(const unit *source, int first, int end, const char *variable)
{
    static const char *const looser[] = { ",", "?", "||", "&&", "|", "^", "&", "==", "!=", "=" };
    for (size_t i = 0; i < G_N_ELEMENTS(looser); i++) {
        const int at = unit_find(source, first, looser[i]);
        if (at != NO_TOKEN && at < end)
            return FALSE;
    }
    return first < end && !unit_holds(source, first, end, variable);
}

/* Only a loop that counts by one from a first value to a bound has a reverse. */
static void find_counted_loop(unit *source, const for_header *header)
{
    const int equals = unit_find(source, header->open + 1, "="), name = header->first_semicolon + 1;
    const char *variable = unit_token(source, name)->text, *comparison = unit_token(source, name + 1)->text;
    if (equals == NO_TOKEN || equals > header->first_semicolon ||
        !unit_token_is(source, equals - 1, variable))
        return;
    const char *step = unit_step(source, header, variable);
    const gboolean rises = g_str_equal(comparison, "<") || g_str_equal(comparison, "<=");
    const gboolean falls = g_str_equal(comparison, ">") || g_str_equal(comparison, ">=");
    if (!((rises && g_str_equal(step, "++")) || (falls && g_str_equal(step, "--"))) ||
        !is_fixed_operand(source, equals + 1, header->first_semicolon, variable) ||
        !is_fixed_operand(source, name + 2, header->second_semicolon, variable))
        return;
    json_t *site = unit_add_site(source, "counted_loop", equals + 1, header->close);
    if (site)
        json_object_set_new(site, "parts",
                            json_pack("[o,o,o,o]", span(source, name, name + 1),
                                      span(source, equals + 1, header->first_semicolon),
                                      span(source, name + 1, name + 2),
                                      span(source, name + 2, header->second_semicolon)));
}

static void add_body(unit *source, int first, CXCursor body)
{
    const int end = statement_end_token(source, body);
    if (end > first && body.kind != CXCursor_NullStmt)
        unit_add_site(source, "loop_body", first, end);
}

void find_loop_sites(unit *source, CXCursor loop)
{
    const int keyword = unit_first_token(source, loop);
    if (loop.kind == CXCursor_DoStmt && unit_token_is(source, keyword, "do")) {
        g_autoptr(GArray) children = cursor_children(loop);
        add_body(source, keyword + 1, g_array_index(children, CXCursor, 0));
        return;
    }
    const gboolean is_for = loop.kind == CXCursor_ForStmt && unit_token_is(source, keyword, "for");
    const gboolean is_while = loop.kind == CXCursor_WhileStmt && unit_token_is(source, keyword, "while");
    if ((!is_for && !is_while) || !unit_token_is(source, keyword + 1, "("))
        return;
    for_header header = { .open = keyword + 1, .close = unit_find(source, keyword + 2, ")") };
    if (header.close == NO_TOKEN || unit_holds(source, keyword, header.close, "#"))
        return;
    add_body(source, header.close + 1, cursor_last_child(loop));
    if (is_while) {
        unit_add_site(source, "loop_condition", header.open + 1, header.close);
        return;
    }
    header.first_semicolon = unit_find(source, header.open + 1, ";");
    header.second_semicolon = unit_find(source, header.first_semicolon + 1, ";");
    if (header.first_semicolon == NO_TOKEN || header.second_semicolon == NO_TOKEN)
        return;
    unit_add_site(source, "loop_condition", header.first_semicolon + 1, header.second_semicolon);
    find_counted_loop(source, &header);
}

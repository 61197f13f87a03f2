/* A table's cells as numbers. "1,250" is 1250 or 1.25, as the table's other cells decide; when they
 * do not, it is refused. */
#include "formats/table/table.h"
#include "formats/text/number.h"
#include "runtime/core/numeric.h"
#include "runtime/core/text.h"

static const char digits[] = "0123456789";

bool itl_looks_numeric(const char *text)
{
    text += strspn(text, " +-.,");
    return *text >= '0' && *text <= '9';
}

void itl_fold_letters(char *text)
{
    const unsigned char *in = (const unsigned char *)text;
    for (int length; *in; in += length) {
        const bool wide = in[0] == 0xef && (in[1] == 0xbc || in[1] == 0xbd) && in[2] >= 0x80;
        const int code = wide ? 0x20 + (in[1] - 0xbc) * 64 + (in[2] & 63) : 0x7f;
        length = code < 0x7f || !strncmp((const char *)in, "\u202f", 3) ? 3
                 : !strncmp((const char *)in, "\u00a0", 2)              ? 2
                                                                        : 1;
        *text++ = (char)(code < 0x7f ? code : length > 1 ? ' ' : *in);
    }
    *text = 0;
}

/* Where the uncertainty of "140 ± 5", "140 +/- 5" or "140 (5)" starts, and its mark's length. */
static char *find_uncertainty(char *text, size_t *length)
{
    static const char *const marks[] = {"\u00b1", "+/-", "+-", "("};
    for (size_t i = 0; i < ITL_LENGTH(marks); i++) {
        char *mark = *text ? strstr(text + 1, marks[i]) : NULL;
        *length = strlen(marks[i]);
        if (mark && itl_looks_numeric(mark + *length))
            return mark;
    }
    return NULL;
}

/* Leaves the value and its unit, which may follow the uncertainty, as in "(140 ± 5) um". */
static void drop_uncertainty(char *text)
{
    size_t length;
    char *mark = find_uncertainty(text, &length);
    if (!mark)
        return;
    char *rest = mark + length;
    rest += strspn(rest, " ");
    rest += strspn(rest, "0123456789.,");
    if ((*rest == 'e' || *rest == 'E') && itl_looks_numeric(rest + 1))
        rest += 1 + strspn(rest + 1, "+-0123456789");
    /* An exponent after the bracket of "1.40(5)e-4" is the value's, so it joins it again. */
    rest += strspn(rest, ") ");
    while (mark > text && mark[-1] == ' ')
        mark--;
    if (mark == text || itl_looks_numeric(rest))
        return;
    const bool has_unit = !strchr("0123456789.", mark[-1]);
    const char *kept = has_unit || !strcmp(rest, "%") ? "" : rest;
    memmove(mark, kept, strlen(kept) + 1);
    if (*text == '(')
        memmove(text, text + 1, strlen(text));
}

/* Takes out spaces that group digits, and puts first a minus that is last, or is brackets. */
static void tidy_number(char *text)
{
    itl_fold_letters(text);
    drop_uncertainty(text);
    for (char *space = text + 1; *text && (space = strchr(space, ' ')); space++)
        if (strchr(digits, space[-1]) && strspn(space + 1, digits) == 3)
            memmove(space, space + 1, strlen(space));
    const size_t length = strlen(text), body = strspn(text + (*text == '('), "0123456789.,");
    if (*text == '(' && !strcmp(text + 1 + body, ")")) {
        text[0] = '-';
        text[length - 1] = 0;
    } else if (body && !strcmp(text + body, "-")) {
        memmove(text + 1, text, body);
        text[0] = '-';
    }
}

/* Whether the number starts as digits grouped in threes by `mark`. */
static bool is_grouped(const char *text, char mark)
{
    text += strspn(text, " +-");
    const size_t lead = strspn(text, digits);
    if (lead < 1 || lead > 3 || text[0] == '0' || text[lead] != mark)
        return false;
    for (text += lead; *text == mark; text += 4)
        if (strspn(text + 1, digits) != 3)
            return false;
    return *text != 'e' && *text != 'E';
}

void itl_table_find_marks(isitl_table *table)
{
    for (size_t row = 0; row < table->row_count; row++)
        for (int32_t column = 0; column < table->column_count; column++) {
            const char *text = itl_table_text(table, row, column), *mark = NULL, *end = text;
            int marks = 0;
            for (; (*end >= '+' && *end <= '9' && *end != '/') || *end == 'e' || *end == 'E'; end++)
                if (*end == '.' || *end == ',') {
                    marks = mark && *mark == *end ? marks + 1 : 1;
                    mark = end;
                }
            if (marks != 1 || (*mark == ',' ? table->decimal_comma : table->decimal_point))
                continue;
            /* Only a whole number counts, and its last mark is decimal unless it may group. */
            end += strspn(end, " ");
            if ((!*end || !strncmp(end, "\u00b1", 2)) && !is_grouped(text, *mark))
                *(*mark == ',' ? &table->decimal_comma : &table->decimal_point) = true;
        }
}

static bool point_may_group(const isitl_table *table)
{
    return table->decimal_comma || (table->delimiter == ';' && !table->decimal_point);
}

/* Rewrites a number with a decimal point and no grouping. */
static isitl_status plain_form(const isitl_table *table, const char *text, char *plain, size_t size,
                               isitl_error *error)
{
    const bool commas = is_grouped(text, ','),
               points = point_may_group(table) && is_grouped(text, '.');
    if ((commas || points) && table->decimal_comma == table->decimal_point)
        return ITL_FAIL(error, ISITL_ERROR_DATA,
                        "in '%s' the mark may be decimal or may group thousands: write it with no "
                        "grouping, or add a zero to its decimals",
                        text);
    const int grouping = commas && table->decimal_point ? ',' : points ? '.' : 0;
    if (strlen(text) >= size)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "'%.40s...' is not a number", text);
    for (; *text; text++)
        if (*text != grouping)
            *plain++ = (char)(*text == ',' ? '.' : *text);
    *plain = 0;
    return ISITL_OK;
}

/* Whether a cell has only what numbers such as -1.5e-3 have, so that there is nothing to tidy. */
static bool is_bare(const char *text)
{
    for (text += *text == '-'; (*text >= '0' && *text <= '9') || *text == '.';)
        text++;
    if ((*text == 'e' || *text == 'E') && text[1])
        for (text += 1 + ((text[1] == '-' || text[1] == '+') && text[2]);
             *text >= '0' && *text <= '9';)
            text++;
    return !*text;
}

isitl_status itl_cell_number(const isitl_table *table, const char *text, const char *symbol,
                             const char *unit, double *value, isitl_error *error)
{
    if (!*text)
        return ITL_FAIL(error, ISITL_ERROR_DATA, "the cell is empty");
    char tidy[80], plain[80];
    if (!is_bare(text) && itl_text_copy(tidy, sizeof tidy, text)) {
        tidy_number(tidy);
        text = tidy;
    }
    if ((point_may_group(table) || strchr(text, ',')) && itl_looks_numeric(text)) {
        ITL_TRY(plain_form(table, text, plain, sizeof plain, error));
        text = plain;
    }
    return itl_quantity_in(text, symbol, unit, value, error);
}

const char *itl_cell_symbol(const isitl_table *table, int32_t column, const char *unit)
{
    const itl_column *header = &table->columns[column];
    const itl_unit *suffix = header->meaning.suffix;
    return suffix && !strcmp(suffix->si, unit) ? suffix->symbol : header->symbol;
}

isitl_status isitl_table_number(const isitl_table *table, int64_t row, int32_t column,
                                const char *unit, double *value, isitl_error *error)
{
    ITL_REQUIRE(table && unit && value, error);
    ITL_REQUIRE(row >= 0 && (size_t)row < table->row_count, error);
    ITL_REQUIRE(column >= 0 && column < table->column_count, error);
    const char *symbol = itl_cell_symbol(table, column, unit);
    ITL_TRY_IN(itl_cell_number(table, itl_table_text(table, (size_t)row, column), symbol, unit,
                               value, error),
               error, "%s, row %u, %s", table->path, table->rows[row].line,
               table->columns[column].name);
    return ISITL_OK;
}

/* PTX text as a stream of tokens. */
#ifndef GRIDSH_SIM_PTX_LEXER_H
#define GRIDSH_SIM_PTX_LEXER_H

#include "base/text.h"

enum ptx_token_kind {
    TOKEN_END,
    TOKEN_WORD,      /* %r1, $L__BB0_2, %tid.x, ld.shared::cta.u32 */
    TOKEN_DIRECTIVE, /* .reg: the text leaves out the dot */
    TOKEN_INTEGER,
    TOKEN_FLOAT,  /* VALUE has a float's bits */
    TOKEN_DOUBLE, /* VALUE has a double's bits */
    TOKEN_STRING, /* the text leaves out the quotes */
    TOKEN_MARK,   /* << or >>, or any one other byte */
};

struct ptx_token {
    enum ptx_token_kind kind;
    const char *text;
    size_t length;
    uint64_t value;
};

struct ptx_lexer {
    const char *at; /* just past TOKEN, in text that ends with a NUL */
    uint32_t line;
    struct ptx_token token;
};

void ptx_lex(struct ptx_lexer *lexer);
/* With "{" as the token, pass over all that comes before the next "}" outside a comment. */
void ptx_lex_to_brace(struct ptx_lexer *lexer);

#endif

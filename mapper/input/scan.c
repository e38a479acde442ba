/* Each block of 64 bytes becomes bit masks, and all else is arithmetic on those. The running XOR of
 * the quote bits tells what lies inside quotes. That alone would be fooled by the quote in
 * `5" snow`, so a quote that would open in mid-field is struck from the mask and the XOR is taken
 * again: exact, and free where there is no such quote.
 *
 * The two loops are written once, over three primitives, and compiled once for each set of them. */
#include "mapper/input/scan.h"

#include "mapper/input/limits.h"

#include <stdlib.h>

#define BLOCK 64
#define INLINE static inline __attribute__((always_inline))

struct primitives {
    uint64_t (*equal)(const uint8_t *block, uint8_t byte);
    uint64_t (*high)(const uint8_t *block);
    uint64_t (*running_xor)(uint64_t bits);
};

/* What one block hands to the next. */
struct quote_state {
    uint64_t inside;   /* all ones or all zeros */
    uint64_t may_open; /* 1 if a quote at the next byte would open */
    uint64_t closed;   /* 1 if the last byte closed quotes */
};

INLINE uint64_t valid_bits(size_t left)
{
    return left >= BLOCK ? UINT64_MAX : ((uint64_t)1 << left) - 1;
}

/* Gives the bytes inside quotes, and sets `after_close` to those that follow a closing quote. */
INLINE uint64_t resolve_quotes(struct primitives use, struct dialect dialect, const uint8_t *text,
                               size_t at, uint64_t quotes, uint64_t delimiters,
                               struct quote_state *state, uint64_t *after_close)
{
    uint64_t may_open = delimiters << 1 | state->may_open;
    uint64_t inside, closing;
    for (;;) {
        inside = use.running_xor(quotes) ^ state->inside;
        closing = quotes & ~inside;
        uint64_t stray = quotes & inside & ~(may_open | closing << 1 | state->closed);
        if (__builtin_expect(!stray, 1))
            break;
        size_t place = at + (size_t)__builtin_ctzll(stray);
        if (dialect.spaced && place >= 2 && text[place - 1] == ' ' &&
            text[place - 2] == dialect.separator)
            may_open |= stray & -stray;
        else
            quotes ^= stray & -stray;
    }
    *after_close = closing << 1 | state->closed;
    *state = (struct quote_state){-(inside >> 63), delimiters >> 63, closing >> 63};
    return inside;
}

INLINE struct survey survey_with(struct primitives use, struct dialect dialect, struct bytes text,
                                 bool in_quotes)
{
    struct survey survey = {0};
    struct quote_state state = {.inside = -(uint64_t)in_quotes, .may_open = 1};
    uint64_t high = 0;
    for (size_t at = 0; at < text.len; at += BLOCK) {
        const uint8_t *block = text.data + at;
        uint64_t valid = valid_bits(text.len - at);
        uint64_t lf = use.equal(block, '\n'), cr = use.equal(block, '\r');
        uint64_t quotes = dialect.quote ? use.equal(block, dialect.quote) & valid : 0;
        high |= use.high(block) & valid;

        uint64_t ends = lf;
        if (cr) {
            /* Loading from block + 2 as well could reach past the slack. */
            uint64_t lf_next = use.equal(block + 1, '\n'), cr_next = use.equal(block + 1, '\r');
            uint64_t lf_after = lf_next >> 1 | (uint64_t)(valid >> 63 && block[65] == '\n') << 63;
            ends |= cr & ~lf_next & ~(cr_next & lf_after);
        }
        ends &= valid;
        survey.lines += (uint64_t)__builtin_popcountll(ends);

        if (quotes | state.inside) {
            uint64_t delimiters = lf | cr | use.equal(block, dialect.separator), after_close;
            ends &= ~resolve_quotes(use, dialect, text.data, at, quotes, delimiters, &state,
                                    &after_close);
        } else {
            uint8_t last = block[BLOCK - 1];
            state = (struct quote_state){.may_open = (lf | cr) >> 63 | (last == dialect.separator)};
        }
        size_t end = at + BLOCK - (size_t)__builtin_clzll(ends | 1);
        survey.end = ends ? end : survey.end;
    }
    survey.in_quotes = state.inside;
    survey.ascii = !high;
    return survey;
}

/* Writes the places of the set bits, and some rubbish after them: a loop of a fixed length is
 * cheaper than one whose end cannot be predicted. */
INLINE void put_places(uint32_t *out, uint32_t at, uint64_t bits)
{
    const uint64_t last = (uint64_t)1 << 63;
    do {
#pragma GCC unroll 12
        for (int i = 0; i < 12; i++, bits &= bits - 1)
            *out++ = at + (uint32_t)__builtin_ctzll(bits | last);
    } while (bits);
}

INLINE void put_rows(uint32_t *out, uint32_t first, uint64_t delimiters, uint64_t ends)
{
    do {
        for (int i = 0; i < 2; i++, ends &= ends - 1)
            *out++ = first + (uint32_t)__builtin_popcountll(delimiters & (ends - 1) & ~ends);
    } while (ends);
}

INLINE void marks_with(struct primitives use, struct dialect dialect, struct bytes text,
                       size_t window, struct marks *marks)
{
    struct quote_state state = {.may_open = 1};
    uint64_t quoted = 0, irregular = 0;
    uint32_t *field_ends = marks->field_ends, *row_ends = marks->row_ends;
    size_t fields = 0, rows = 0;
    for (size_t at = 0; at < text.len && (at < window || (!rows && fields <= MAX_FIELDS));
         at += BLOCK) {
        const uint8_t *block = text.data + at;
        uint64_t valid = valid_bits(text.len - at);
        uint64_t ends = (use.equal(block, '\n') | use.equal(block, '\r')) & valid;
        uint64_t delimiters = ends | (use.equal(block, dialect.separator) & valid);
        uint64_t quotes = dialect.quote ? use.equal(block, dialect.quote) & valid : 0;

        if (quotes | state.inside | state.closed) {
            uint64_t after_close;
            uint64_t inside = resolve_quotes(use, dialect, text.data, at, quotes, delimiters,
                                             &state, &after_close);
            quoted |= inside;
            irregular |= (after_close & ~delimiters) | (ends & inside);
            ends &= ~inside;
            delimiters &= ~inside;
        } else {
            state.may_open = delimiters >> 63;
        }
        put_places(field_ends + fields, (uint32_t)at, delimiters);
        put_rows(row_ends + rows, (uint32_t)fields, delimiters, ends);
        fields += (size_t)__builtin_popcountll(delimiters);
        rows += (size_t)__builtin_popcountll(ends);
    }
    marks->row_count = rows && row_ends[0] < MAX_FIELDS ? rows : 0;
    marks->quoted = quoted;
    marks->irregular = irregular;
}

/* Portable: eight bytes at a time in a word. */

#define HIGH_BITS 0x8080808080808080U

INLINE uint64_t gather_high_bits(uint64_t word)
{
    return ((word & HIGH_BITS) * 0x0002040810204081U) >> 56;
}

INLINE uint64_t portable_equal(const uint8_t *block, uint8_t byte)
{
    uint64_t mask = 0;
    for (int i = 0; i < BLOCK; i += 8) {
        uint64_t difference = load_le64(block + i) ^ (byte * 0x0101010101010101U);
        mask |= gather_high_bits(~(((difference & ~HIGH_BITS) + ~HIGH_BITS) | difference)) << i;
    }
    return mask;
}

INLINE uint64_t portable_high(const uint8_t *block)
{
    uint64_t mask = 0;
    for (int i = 0; i < BLOCK; i += 8)
        mask |= gather_high_bits(load_le64(block + i)) << i;
    return mask;
}

INLINE uint64_t portable_running_xor(uint64_t bits)
{
    for (int shift = 1; shift < BLOCK; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

#define PORTABLE ((struct primitives){portable_equal, portable_high, portable_running_xor})

static bool portable_only;

void scan_use_portable_code(void)
{
    portable_only = true;
}

#ifdef __x86_64__
#include <immintrin.h>

#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt,pclmul")))

WITH_AVX2 INLINE uint64_t join_masks(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

WITH_AVX2 INLINE __m256i load_half(const uint8_t *at)
{
    return _mm256_loadu_si256((const __m256i *)at);
}

WITH_AVX2 INLINE uint64_t avx2_equal(const uint8_t *block, uint8_t byte)
{
    __m256i wanted = _mm256_set1_epi8((char)byte);
    return join_masks(_mm256_cmpeq_epi8(load_half(block), wanted),
                      _mm256_cmpeq_epi8(load_half(block + 32), wanted));
}

WITH_AVX2 INLINE uint64_t avx2_high(const uint8_t *block)
{
    return join_masks(load_half(block), load_half(block + 32));
}

WITH_AVX2 INLINE uint64_t avx2_running_xor(uint64_t bits)
{
    __m128i product = _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)bits), _mm_set1_epi8(-1), 0);
    return (uint64_t)_mm_cvtsi128_si64(product);
}

#define AVX2 ((struct primitives){avx2_equal, avx2_high, avx2_running_xor})

WITH_AVX2 static struct survey avx2_survey(struct dialect dialect, struct bytes text,
                                           bool in_quotes)
{
    return survey_with(AVX2, dialect, text, in_quotes);
}

WITH_AVX2 static void avx2_marks(struct dialect dialect, struct bytes text, size_t window,
                                 struct marks *marks)
{
    marks_with(AVX2, dialect, text, window, marks);
}

static bool has_avx2(void)
{
    return !portable_only && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("pclmul");
}
#endif

struct survey scan_survey(struct dialect dialect, struct bytes text, bool in_quotes)
{
#ifdef __x86_64__
    if (has_avx2())
        return avx2_survey(dialect, text, in_quotes);
#endif
    return survey_with(PORTABLE, dialect, text, in_quotes);
}

void scan_marks(struct dialect dialect, struct bytes text, size_t window, struct marks *marks)
{
#ifdef __x86_64__
    if (has_avx2()) {
        avx2_marks(dialect, text, window, marks);
        return;
    }
#endif
    marks_with(PORTABLE, dialect, text, window, marks);
}

size_t scan_first_line(struct bytes text)
{
    for (size_t at = 0; at < text.len; at++)
        if (text.data[at] <= '\r' && scan_ends_line(text.data + at))
            return at + 1;
    return 0;
}

void marks_init(struct marks *marks)
{
    _Static_assert(SCAN_WINDOW < MAX_FIELDS, "only a window's first row can have too many fields");
    marks->field_ends = memory_resize(NULL, MAX_FIELDS + 3 * BLOCK, sizeof *marks->field_ends);
    marks->row_ends = memory_resize(NULL, SCAN_WINDOW + 2 * BLOCK, sizeof *marks->row_ends);
}

void marks_release(struct marks *marks)
{
    free(marks->field_ends);
    free(marks->row_ends);
}

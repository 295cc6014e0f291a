/* All that an age plugin sends, to each of the two state machines. */
#include "format/age/dialogue.h"
#include "format/age/plugin.h"
#include "fuzz/fuzz.h"

static rsautl_status answer(void *context, const rsautl_question *question, rsautl_passphrase *out,
                            bool *answered, rsautl_error *error)
{
    (void)context, (void)error;
    require(question->kind != RSAUTL_QUESTION_CHOICE || question->yes != NULL);
    out->length = strlen(question->text) % 100;
    memset(out->bytes, '\n', out->length);
    *answered = out->length != 1;
    return RSAUTL_OK;
}

/* Whatever the plugin sends, our replies must be stanzas. */
static bool converse(ru_age_dialogue dialogue, ru_span input)
{
    const rsautl_ui ui = {.ask = answer};
    dialogue.program = "age-plugin-fuzz";
    dialogue.ui = &ui;
    ru_buffer replies = {0};
    rsautl_sink *out = NULL;
    rsautl_source *in = fuzz_pieces(input);
    assert_ok(ru_buffer_sink(&replies, &out, &err));
    const bool done = fuzz_passed(ru_age_dialogue_answer(&dialogue, in, out, &err), FUZZ_KEY);
    rsautl_source_free(in);
    rsautl_sink_free(out);

    ru_buffer transcript = {0};
    in = fuzz_whole(ru_buffer_span(&replies));
    while (transcript.length < replies.length) {
        ru_age_stanza reply = {0};
        assert_ok(ru_age_read_stanza(in, &transcript, &reply, &err));
        ru_age_stanza_clear(&reply);
    }
    rsautl_source_free(in);
    ru_buffer_free(&transcript);
    ru_buffer_free(&replies);
    return done;
}

/* The stanzas that were accepted must make a header that can be read. */
static void wrap(ru_span input)
{
    ru_age_header header = {0};
    ru_age_header again = {0};
    ru_buffer labels = {0};
    ru_buffer text = {0};
    ru_age_wrapping wrapping = {.header = &header, .labels = &labels};
    if (converse((ru_age_dialogue){.take = ru_age_take_wrapping, .context = &wrapping}, input) &&
        header.count > 0) {
        assert_ok(ru_age_header_write(&header, &(ru_age_file_key){0}, &text, &err));
        rsautl_source *in = fuzz_whole(ru_buffer_span(&text));
        assert_ok(ru_age_header_read(in, &again, &err));
        require(again.count == header.count);
        rsautl_source_free(in);
    }
    ru_age_header_clear(&header);
    ru_age_header_clear(&again);
    ru_buffer_free(&labels);
    ru_buffer_free(&text);
}

void fuzz_one(ru_span input)
{
    wrap(input);
    ru_buffer file_key = {0};
    converse((ru_age_dialogue){.take = ru_age_take_file_key, .context = &file_key}, input);
    require(file_key.length == 0 || file_key.length == RU_AGE_FILE_KEY_SIZE);
    ru_buffer_free(&file_key);
}

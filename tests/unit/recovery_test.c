/* What recovery files promise, over seeded sizes, percentages and patterns of damage. */
#include "rsautl/partial.h"
#include "support/recovery.h"

typedef struct trial {
    ru_buffer original;
    ru_buffer damaged;
    ru_buffer recovery;
} trial;

/* A random file and a copy of it to damage. The caller adds the recovery file. */
static trial trial_start(test_rng *rng, size_t length)
{
    trial self = {.original = test_random_buffer(rng, length)};
    ru_buffer_put_span(&self.damaged, ru_buffer_span(&self.original));
    return self;
}

static trial trial_new(test_rng *rng, size_t length, unsigned percent)
{
    trial self = trial_start(rng, length);
    self.recovery = test_recovery_file(ru_buffer_span(&self.original), percent, test_random(rng));
    return self;
}

static trial trial_of_small_groups(test_rng *rng, size_t length, const ru_geometry *geometry)
{
    trial self = trial_start(rng, length);
    self.recovery = test_small_groups(ru_buffer_span(&self.original), geometry);
    return self;
}

static void trial_free(trial *self)
{
    ru_buffer_free(&self->original);
    ru_buffer_free(&self->damaged);
    ru_buffer_free(&self->recovery);
}

/* Overwrites a run with zeros, ones or noise. */
static void spoil(test_rng *rng, ru_buffer *file, size_t offset, size_t length)
{
    const size_t way = test_random_below(rng, 3);
    if (way == 0) {
        test_random_fill(rng, file->data + offset, length);
    } else {
        memset(file->data + offset, way == 1 ? 0x00 : 0xff, length);
    }
}

static void spoil_sector(test_rng *rng, ru_buffer *file, size_t number)
{
    spoil(rng, file, number * RU_SECTOR, ru_min(RU_SECTOR, file->length - number * RU_SECTOR));
}

static void spoil_recovery_sector(test_rng *rng, trial *self)
{
    const size_t count = self->recovery.length / RU_SECTOR;
    const size_t choices[] = {0, count - 1, test_random_below(rng, count)};
    spoil_sector(rng, &self->recovery, choices[test_random_below(rng, RU_COUNT(choices))]);
}

/* Loses `run` bytes, at the tail or anywhere, and a sector of the recovery file too. */
static void spoil_run_and_recovery(test_rng *rng, trial *self, size_t run, bool cut)
{
    if (cut) {
        self->damaged.length -= run;
    } else {
        spoil(rng, &self->damaged, test_random_below(rng, self->original.length - run + 1), run);
    }
    spoil_recovery_sector(rng, self);
}

static test_pair files_of(const trial *self)
{
    return test_pair_new(ru_buffer_span(&self->damaged), ru_buffer_span(&self->recovery));
}

static bool comes_back(const trial *self)
{
    return test_comes_back(ru_buffer_span(&self->original), ru_buffer_span(&self->damaged),
                           ru_buffer_span(&self->recovery));
}

/* Every order of magnitude is as likely, and half of the lengths lie at the edge of a sector. */
static size_t random_length(test_rng *rng, size_t bits)
{
    const size_t length =
        50 + test_random_below(rng, (size_t)64 << test_random_below(rng, bits - 5));
    const size_t edge = ru_div_up(length, RU_SECTOR) * RU_SECTOR + test_random_below(rng, 3) - 1;
    return test_random_below(rng, 2) == 0 ? length : edge;
}

static void promised_damage_is_mended(void **state)
{
    (void)state;
    test_rng rng = {1};
    for (size_t round = 0; round < 150; round++) {
        const unsigned percent = round % 2 == 0 ? 5 : 5 + (unsigned)test_random_below(&rng, 26);
        const size_t length = random_length(&rng, 21);
        const size_t run = length * percent / 250;
        trial self = trial_new(&rng, length, percent);
        spoil_run_and_recovery(&rng, &self, run, round % 3 == 0);
        require(comes_back(&self));
        trial_free(&self);
    }
}

/* The parity is used to the full: a column comes back if, and only if, it has enough left. */
static void a_column_bears_as_much_as_it_has_parity(void **state)
{
    (void)state;
    test_rng rng = {2};
    for (unsigned round = 0; round < 60; round++) {
        trial self =
            trial_new(&rng, (100 + test_random_below(&rng, 200)) * RU_SECTOR, 1 + round / 2);
        ru_index_header header;
        require(ru_index_read(self.recovery.data, 0, &header));
        const ru_group_layout group = ru_group_layout_of(&header.geometry, header.length, 0);
        const size_t columns = header.geometry.columns;
        const size_t column = test_random_below(&rng, columns);
        const size_t bad_parity = test_random_below(&rng, group.parity_rows);
        const size_t bad_data = group.parity_rows - bad_parity + round % 2;
        const size_t first_row = test_random_below(&rng, group.data_sectors / columns - bad_data);
        const size_t first_parity = test_random_below(&rng, group.parity_rows);
        for (size_t i = 0; i < bad_data; i++) {
            spoil_sector(&rng, &self.damaged, (first_row + i) * columns + column);
        }
        for (size_t i = 0; i < bad_parity; i++) {
            const size_t row = (first_parity + i) % group.parity_rows;
            spoil_sector(&rng, &self.recovery,
                         (size_t)group.parity_position + row * columns + column);
        }
        require(comes_back(&self) == (round % 2 == 0));
        trial_free(&self);
    }
}

static void any_damage_leaves_the_file_no_worse(void **state)
{
    (void)state;
    test_rng rng = {3};
    size_t mended = 0;
    const size_t rounds = 200;
    for (size_t round = 0; round < rounds; round++) {
        trial self =
            trial_new(&rng, random_length(&rng, 21), 1 + (unsigned)test_random_below(&rng, 30));
        ru_buffer *const files[] = {&self.damaged, &self.recovery};
        for (size_t blows = 1 + test_random_below(&rng, 6); blows > 0; blows--) {
            ru_buffer *file = files[test_random_below(&rng, 2)];
            const size_t run = test_random_below(&rng, file->length / 2 + 1);
            if (test_random_below(&rng, 4) == 0) {
                file->length -= run;
            } else {
                spoil(&rng, file, test_random_below(&rng, file->length - run + 1), run);
            }
        }
        mended += comes_back(&self);
        trial_free(&self);
    }
    require(mended > rounds / 10 && mended < rounds - rounds / 10);
}

static void runs_are_mended_across_groups(void **state)
{
    (void)state;
    test_rng rng = {9};
    const ru_geometry geometry = {.columns = 4, .data_rows = 7, .parity_rows = 3};
    const size_t group = 28 * RU_SECTOR;
    const size_t run = 7 * RU_SECTOR;
    for (size_t round = 0; round < 150; round++) {
        const size_t ends[] = {0, 1, group - 1, test_random_below(&rng, group)};
        const size_t length = (1 + round % 3) * group + ends[round % RU_COUNT(ends)];
        trial self = trial_of_small_groups(&rng, length, &geometry);
        spoil_run_and_recovery(&rng, &self, run, round % 5 == 0);
        require(comes_back(&self));
        trial_free(&self);
    }
}

/* An interrupted copy over last week's recovery file leaves a new start and an old end. */
static void a_mixture_of_two_recovery_files_mends_nothing(void **state)
{
    (void)state;
    test_rng rng = {10};
    const ru_geometry geometry = {.columns = 2, .data_rows = 5, .parity_rows = 3};
    trial earlier = trial_of_small_groups(&rng, 11 * RU_SECTOR, &geometry);
    trial self = trial_of_small_groups(&rng, 11 * RU_SECTOR, &geometry);
    for (size_t kept = self.recovery.length; kept > 0; kept -= RU_SECTOR) {
        memcpy(self.recovery.data + kept - RU_SECTOR, earlier.recovery.data + kept - RU_SECTOR,
               RU_SECTOR);
        require(!comes_back(&self));
    }
    trial_free(&earlier);
    trial_free(&self);
}

static void a_cut_recovery_file_still_serves_its_groups(void **state)
{
    (void)state;
    test_rng rng = {11};
    const ru_geometry geometry = {.columns = 2, .data_rows = 5, .parity_rows = 3};
    trial self = trial_of_small_groups(&rng, 15 * RU_SECTOR, &geometry);
    self.recovery.length = 8 * RU_SECTOR;
    spoil_sector(&rng, &self.damaged, 3);
    const test_pair files = files_of(&self);
    ru_buffer read = {0};
    assert_ok(test_read_mended(&files, RSAUTL_MEND_WHAT_CAN_BE, &read));
    test_assert_same(ru_buffer_span(&read), ru_buffer_span(&self.original));
    rsautl_scrub_result result;
    const rsautl_scrub_options repair = {.repair = true, .cut_surplus = true};
    assert_ok(test_scrub(&files, &repair, &result));
    require(result.recovery_damaged && result.unchecked == 5 * RU_SECTOR && result.surplus == 0);
    test_assert_holds(&files, ru_buffer_span(&self.original));
    /* A file that is cut at the same place must not pass for a whole one. */
    self.damaged.length = 10 * RU_SECTOR;
    require(!comes_back(&self));
    ru_buffer_free(&read);
    test_pair_free(&files);
    trial_free(&self);
}

static void ranges_are_read_through_the_mending(void **state)
{
    (void)state;
    test_rng rng = {12};
    rsautl_keys *key = test_keys("pgp/ocb.sec", RSAUTL_KEY_PRIVATE);
    rsautl_keys *recipient = test_keys("pgp/ocb.pub", RSAUTL_KEY_PUBLIC);
    ru_buffer plain = test_random_buffer(&rng, 500000);
    ru_buffer sealed =
        test_encrypt(&(rsautl_encrypt_options){.recipients = recipient}, ru_buffer_span(&plain));
    ru_buffer parity = test_small_groups(ru_buffer_span(&sealed), &(ru_geometry){4, 7, 3});
    for (size_t sector = 0; sector * RU_SECTOR < sealed.length; sector += 9) {
        spoil_sector(&rng, &sealed, sector);
    }
    const test_pair files = test_pair_new(ru_buffer_span(&sealed), ru_buffer_span(&parity));
    rsautl_recovery *pair = NULL;
    rsautl_source *mended = NULL;
    rsautl_seekable *seekable = NULL;
    assert_ok(rsautl_recovery_open(files.file.path, files.recovery.path, &pair, &err));
    assert_ok(rsautl_recovery_source(pair, RSAUTL_MEND_EXACTLY, NULL, &mended, &err));
    assert_ok(
        rsautl_seekable_open(&(rsautl_decrypt_options){.keys = key}, mended, &seekable, &err));
    for (size_t round = 0; round < 50; round++) {
        uint8_t got[1000];
        size_t length = 0;
        const size_t offset = test_random_below(&rng, plain.length - sizeof got);
        assert_ok(rsautl_seekable_read(seekable, offset, got, sizeof got, &length, &err));
        test_assert_same((ru_span){got, length}, (ru_span){plain.data + offset, sizeof got});
    }
    rsautl_seekable_free(seekable);
    rsautl_source_free(mended);
    rsautl_recovery_free(pair);
    test_pair_free(&files);
    ru_buffer_free(&parity);
    ru_buffer_free(&sealed);
    ru_buffer_free(&plain);
    rsautl_keys_free(recipient);
    rsautl_keys_free(key);
}

static uint64_t recovery_size(unsigned percent, uint64_t length)
{
    ru_geometry geometry = ru_geometry_for_percent(percent);
    const uint64_t groups = ru_group_count(&geometry, length);
    if (groups == 1) {
        geometry = ru_geometry_narrowed(&geometry, ru_div_up((size_t)length, RU_SECTOR));
    }
    return ru_group_layout_of(&geometry, length, groups - 1).end_position * RU_SECTOR;
}

static void sizes_stay_within_their_bounds(void **state)
{
    (void)state;
    for (uint64_t length = 1; length < (uint64_t)1 << 50; length += RU_SECTOR + length / 1000) {
        const uint64_t size = recovery_size(5, length);
        require(size <= length / 20 + 8 * RU_MIB);
        require(length < RU_MIB || size <= length / 10);
    }
    for (unsigned percent = 1; percent <= RSAUTL_RECOVERY_PERCENT_MAX; percent++) {
        const uint64_t per_mille = percent == 1 ? 12 : 10 * percent;
        for (uint64_t length = 1; length < (uint64_t)1 << 50; length += length / 16 + 1) {
            require(recovery_size(percent, length) <=
                    length * per_mille / 1000 + (percent + 2) * RU_MIB);
        }
    }
    test_rng rng = {4};
    for (size_t round = 0; round < 20; round++) {
        const unsigned percent = 1 + (unsigned)test_random_below(&rng, 30);
        trial self = trial_new(&rng, round == 0 ? 0 : random_length(&rng, 21), percent);
        require(self.recovery.length == recovery_size(percent, self.original.length));
        require(comes_back(&self));
        trial_free(&self);
    }
}

/* The promised run never takes more of a column than its parity less one bad sector. */
static void every_size_has_parity_for_the_promised_run(void **state)
{
    (void)state;
    for (unsigned percent = 5; percent <= RSAUTL_RECOVERY_PERCENT_MAX; percent++) {
        const ru_geometry full = ru_geometry_for_percent(percent);
        const size_t longest = (size_t)percent * 4 * RU_MIB / 5;
        require(ru_div_up(ru_div_up(longest, RU_SECTOR) + 1, full.columns) < full.parity_rows);
        for (size_t sectors = 1; sectors <= full.columns * full.data_rows; sectors++) {
            const ru_geometry geometry = ru_geometry_narrowed(&full, sectors);
            const size_t run = (size_t)((uint64_t)sectors * RU_SECTOR * percent / 250);
            const size_t touched = ru_min(sectors, ru_div_up(run, RU_SECTOR) + 1);
            require(ru_div_up(touched, geometry.columns) <
                    ru_group_layout_of(&geometry, sectors * RU_SECTOR, 0).parity_rows);
        }
    }
}

static void assert_left_alone(ru_span new_file, ru_span old_file, unsigned percent)
{
    ru_buffer old_recovery = test_recovery_file(old_file, percent, 0);
    const test_pair files = test_pair_new(new_file, ru_buffer_span(&old_recovery));
    const rsautl_scrub_options options = {.repair = true, .cut_surplus = true};
    assert_fails(test_scrub(&files, &options, &(rsautl_scrub_result){0}), RSAUTL_ERR_DATA,
                 "belongs to another file");
    test_assert_holds(&files, new_file);
    ru_buffer now = {0};
    assert_fails(test_read_mended(&files, RSAUTL_MEND_EXACTLY, &now), RSAUTL_ERR_DATA,
                 "belongs to another file");
    assert_ok(test_read_mended(&files, RSAUTL_MEND_WHAT_CAN_BE, &now));
    test_assert_same(ru_buffer_span(&now), new_file);
    ru_buffer_free(&now);
    ru_buffer_free(&old_recovery);
    test_pair_free(&files);
}

static void an_earlier_file_is_never_brought_back(void **state)
{
    (void)state;
    test_rng rng = {5};
    rsautl_keys *key = test_keys("wholesale/test1024.der", RSAUTL_KEY_PUBLIC);
    const rsautl_encrypt_options ways[] = {
        {.recipients = key, .format = RSAUTL_FORMAT_RSA},
        {.recipients = key, .format = RSAUTL_FORMAT_RSA1},
        {.recipients = key, .format = RSAUTL_FORMAT_PGP},
        {.recipients = key, .mode = RSAUTL_MODE_CFB, .armor = true}};
    ru_buffer plain = test_random_buffer(&rng, 30000);
    for (size_t round = 0; round < 200; round++) {
        /* Near 2800 bytes the armor's last line, which never differs, has a sector to itself. */
        const size_t lengths[] = {0, test_random_below(&rng, 100), 2780 + round / 4,
                                  test_random_below(&rng, plain.length)};
        const rsautl_encrypt_options *way = &ways[round % RU_COUNT(ways)];
        const size_t length = lengths[test_random_below(&rng, RU_COUNT(lengths))];
        const size_t other = round % 3 == 0 ? lengths[round / 4 % RU_COUNT(lengths)] : length;
        ru_buffer old_file = test_encrypt(way, (ru_span){plain.data, length});
        ru_buffer new_file = test_encrypt(way, (ru_span){plain.data, other});
        assert_left_alone(ru_buffer_span(&new_file), ru_buffer_span(&old_file), round % 2 * 30);
        ru_buffer_free(&old_file);
        ru_buffer_free(&new_file);
    }
    assert_left_alone(RU_SPAN_LITERAL(""), RU_SPAN_LITERAL("old"), 0);
    assert_left_alone(RU_SPAN_LITERAL("new"), RU_SPAN_LITERAL(""), 0);
    assert_left_alone(RU_SPAN_LITERAL("n"), RU_SPAN_LITERAL("o"), 0);
    /* A last sector of one byte is the same once in 256 times. */
    plain.data[RU_SECTOR] = plain.data[2 * RU_SECTOR];
    assert_left_alone((ru_span){plain.data, RU_SECTOR + 1},
                      (ru_span){plain.data + RU_SECTOR, RU_SECTOR + 1}, 0);
    ru_buffer_free(&plain);
    rsautl_keys_free(key);
}

static void heavy_damage_is_not_taken_for_another_file(void **state)
{
    (void)state;
    test_rng rng = {6};
    rsautl_scrub_result result;
    trial self = trial_new(&rng, RU_MIB, 5);
    test_random_fill(&rng, self.damaged.data, RU_MIB - RU_SECTOR);
    for (size_t round = 0; round < 2; round++) {
        const test_pair files = files_of(&self);
        assert_ok(test_scrub(&files, &(rsautl_scrub_options){0}, &result));
        assert_int_equal(result.lost, round == 0 ? RU_MIB - RU_SECTOR : RU_MIB);
        memset(self.damaged.data, 0, RU_MIB);
        test_pair_free(&files);
    }
    trial_free(&self);

    self = trial_new(&rng, 3 * RU_SECTOR, 5);
    for (size_t i = 0; i < 3; i++) {
        self.damaged.data[i * RU_SECTOR] ^= 1;
    }
    require(comes_back(&self));
    memset(self.damaged.data, 0, self.damaged.length);
    require(comes_back(&self));
    trial_free(&self);
}

/* Damage that keeps a sector's checksum goes unseen, but must not spoil the sectors beside it. */
static void unseen_damage_leads_to_no_wrong_repair(void **state)
{
    (void)state;
    static const uint8_t polynomial[] = {0x85, 0x1e, 0x0e, 0xaf, 0x2b, 0xaf, 0xd8, 0x92, 0x01};
    test_rng rng = {7};
    trial self = trial_new(&rng, 20 * RU_SECTOR, 5);
    for (size_t i = 0; i < sizeof polynomial; i++) {
        self.damaged.data[100 + i] ^= polynomial[i];
    }
    require(ru_checksum(self.damaged.data, RU_SECTOR) ==
            ru_checksum(self.original.data, RU_SECTOR));
    spoil_sector(&rng, &self.damaged, 7);
    const test_pair files = files_of(&self);
    rsautl_scrub_result result;
    assert_ok(test_scrub(&files, &(rsautl_scrub_options){.repair = true}, &result));
    assert_int_equal(result.lost, RU_SECTOR);
    test_assert_holds(&files, ru_buffer_span(&self.damaged));
    test_pair_free(&files);
    trial_free(&self);
}

static void a_newer_version_is_named(void **state)
{
    (void)state;
    test_rng rng = {8};
    trial self = trial_new(&rng, 100, 5);
    uint8_t *index = self.recovery.data;
    index[8] = 2;
    ru_store_be(index + RU_SECTOR - 8, ru_checksum(index, RU_SECTOR - 8), 8);
    const test_pair files =
        test_pair_new(ru_buffer_span(&self.original), (ru_span){index, RU_SECTOR});
    rsautl_recovery *pair = NULL;
    assert_fails(rsautl_recovery_open(files.file.path, files.recovery.path, &pair, &err),
                 RSAUTL_ERR_DATA, "version 2");
    assert_fails(rsautl_recovery_open(files.recovery.path, files.file.path, &pair, &err),
                 RSAUTL_ERR_DATA, "is not a recovery file");
    test_pair_free(&files);
    trial_free(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(promised_damage_is_mended),
        cmocka_unit_test(a_column_bears_as_much_as_it_has_parity),
        cmocka_unit_test(any_damage_leaves_the_file_no_worse),
        cmocka_unit_test(runs_are_mended_across_groups),
        cmocka_unit_test(a_mixture_of_two_recovery_files_mends_nothing),
        cmocka_unit_test(a_cut_recovery_file_still_serves_its_groups),
        cmocka_unit_test(ranges_are_read_through_the_mending),
        cmocka_unit_test(sizes_stay_within_their_bounds),
        cmocka_unit_test(every_size_has_parity_for_the_promised_run),
        cmocka_unit_test(an_earlier_file_is_never_brought_back),
        cmocka_unit_test(heavy_damage_is_not_taken_for_another_file),
        cmocka_unit_test(unseen_damage_leads_to_no_wrong_repair),
        cmocka_unit_test(a_newer_version_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

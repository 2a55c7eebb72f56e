#include <random>

#include "results/records/variants.hpp"
#include "results/tables/comparison_tables.hpp"
#include "results/tables/formats.hpp"
#include "results/tables/tidy.hpp"
#include "tests/support/support.hpp"

using namespace pdetrial;
using namespace pdetrial::results;
using namespace pdetrial::tests;

namespace {

/// With no error, the run has failed. With no seed, the method is deterministic and classical.
Record run(const std::string& label, std::optional<int> seed, std::optional<double> error, double seconds = 1,
           double grid = 10) {
  Record record{{.id = "x",
                 .problem = "p",
                 .problem_hash = "h",
                 .method = label,
                 .classical = !seed,
                 .label = label,
                 .seed = seed,
                 .settings = {{"grid", grid}},
                 .options = {{"grid", grid}}},
                {}};
  record.status = error ? Status::ok : Status::diverged;
  record.time.total = seconds;
  record.error.relative_l2 = record.error.rms = error;
  return record;
}

std::vector<Duel> duels(Records records, const std::string& baseline) {
  name_variants(records);
  return compare(all_of(records), baseline, Metric("error.relative_l2"), 1).problems[0].comparisons;
}

/// As `compare --json` has them.
Json verdicts(Records records, const std::string& baseline) {
  name_variants(records);
  return to_json(compare(all_of(records), baseline, Metric("error.relative_l2"), 1))["problems"][0]["comparisons"];
}

Table by_label(const Records& records, const Paths& metrics) {
  return make_table({.name = "t", .rows = {"label"}, .metrics = metrics}, all_of(records));
}

Records seeds_of(const std::string& label, int count, double error, Records records = {}) {
  for (int seed = 0; seed < count; ++seed) records.push_back(run(label, seed, error * (1 + seed / 100.0)));
  return records;
}

}  // namespace

TEST_CASE("the statistics match SciPy's") {
  const Json examples = Json::parse(text_in(source_folder / "tests/results/scipy_examples.json"));
  REQUIRE(examples.size() >= 6);
  for (const Json& example : examples) {
    const Sample a = example["a"];
    const Sample b = example["b"];
    CAPTURE(a.size(), b.size());
    CHECK_THAT(rank_test(a, b).p, WithinRel(example["rank_p"].get<double>(), 1e-9));
    CHECK_THAT(sign_test(a, b[0]).p, WithinRel(example["sign_p"].get<double>(), 1e-9));
    CHECK_THAT(quantile(a, 0.3), WithinRel(example["quantile"].get<double>(), 1e-12));
    const auto [low, high] = ratio_interval(a, b, 40'000);
    CHECK_THAT(low, WithinRel(example["interval"][0].get<double>(), 0.06));
    CHECK_THAT(high, WithinRel(example["interval"][1].get<double>(), 0.06));
  }
  const std::vector<double> adjusted = holm({0.04, 0.01, 0.03, 0.5});
  for (std::size_t i = 0; const double expected : {0.09, 0.04, 0.09, 0.5})
    CHECK_THAT(adjusted[i++], WithinRel(expected, 1e-12));
}

TEST_CASE("among equal methods, a winner is declared at most 5% of the time") {
  const int rivals = GENERATE(1, 3);
  const bool deterministic = GENERATE(false, true);
  std::mt19937 random(11);
  std::lognormal_distribution<double> error;
  constexpr int trials = 10'000;
  int declared = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Records records;
    if (deterministic) records.push_back(run("m0", std::nullopt, 1));
    for (int method = deterministic ? 1 : 0; method <= rivals; ++method) {
      for (int seed = 0; seed < 10; ++seed) records.push_back(run(fmt::format("m{}", method), seed, error(random)));
    }
    const auto is_decided = [](const Duel& duel) {
      return duel.verdict == Verdict::better || duel.verdict == Verdict::worse;
    };
    if (std::ranges::any_of(duels(records, "m0"), is_decided)) ++declared;
  }
  // The exact tests have levels of 4.3% and below, and this many trials scatter by 0.2%.
  CAPTURE(rivals, deterministic);
  CHECK(declared <= trials / 20);
}

TEST_CASE("verdicts follow the evidence") {
  CHECK(verdicts(seeds_of("new", 10, 0.1, seeds_of("old", 10, 1)), "old")[0]["verdict"] == "better");
  CHECK(verdicts(seeds_of("new", 3, 0.1, seeds_of("old", 3, 1)), "old")[0]["verdict"] == "too few seeds");
  const Json against_one = verdicts(seeds_of("new", 10, 2, {run("fem", std::nullopt, 1)}), "fem")[0];
  CHECK(against_one["verdict"] == "worse");
  CHECK(against_one["test"] == "sign");

  Records flaky = seeds_of("new", 1, 1e-9, seeds_of("old", 10, 1));
  for (int seed = 1; seed < 10; ++seed) flaky.push_back(run("new", seed, std::nullopt));
  const Json entry = verdicts(flaky, "old")[0];
  CHECK(entry["verdict"] == "worse");
  CHECK(entry["failed"] == 9);
  CHECK(entry["best_classical"]["message"] == "no classical method was run");

  Records apart = seeds_of("new", 10, 0.1, seeds_of("old", 10, 1));
  for (Record& record : apart) record.problem_hash = record.label;
  CHECK(verdicts(apart, "old").empty());
}

TEST_CASE("too few seeds is judged by Holm's factor") {
  // Four seeds a side give 2/70 at best. That holds as the last of two tests, and not with Bonferroni's factor of 2.
  const Json both = verdicts(seeds_of("few", 4, 0.1, seeds_of("many", 30, 0.1, seeds_of("old", 4, 1))), "old");
  for (const Json& entry : both) CHECK(entry["verdict"] == "better");
  const Json mixed = verdicts(seeds_of("few", 4, 1.005, seeds_of("many", 30, 0.1, seeds_of("old", 4, 1))), "old");
  CHECK(mixed[1]["verdict"] == "no clear difference");
}

TEST_CASE("no verdict is given within the errors' uncertainties") {
  const bool seeded = GENERATE(false, true);
  const auto verdict = [&](double uncertainty, const std::vector<Caveat>& caveats) {
    Records records = seeded ? seeds_of("new", 10, 1, seeds_of("old", 10, 2))
                             : Records{run("old", std::nullopt, 2), run("new", std::nullopt, 1)};
    for (Record& record : records) {
      record.error.uncertainty = uncertainty;
      record.caveats = caveats;
    }
    return verdicts(records, "old")[0]["verdict"];
  };
  CHECK(verdict(0.01, {}) == "better");
  CHECK(verdict(0.6, {}) == "no clear difference");
  CHECK(verdict(0.6, {Caveat::unresolved}) == "unresolved");
  CHECK(verdict(0, {Caveat::rounding}) == "both at rounding");
}

TEST_CASE("times from unequal conditions are flagged, between methods and within a cell") {
  const std::string flag = GENERATE("engines", "devices", "thread counts");
  Records records = seeds_of("new", 3, 1, seeds_of("old", 3, 2));
  for (Record& record : records) {
    record.options["engine"] = "fused";
    record.machine.threads = 2;
  }
  CHECK(verdicts(records, "old")[0]["flags"].empty());
  if (flag == "engines") records.back().source.command = {"python3"};
  if (flag == "devices") records.back().options["device"] = "cuda";
  if (flag == "thread counts") records.back().machine.threads = 8;
  CHECK(verdicts(records, "old")[0]["flags"] == Json{"times come from different " + flag});
  name_variants(records);
  const Table table = by_label(records, {"time.total"});
  CHECK(table.notes.back() == "Times come from different " + flag + ".");
}

TEST_CASE("one seed is captioned as one seed") {
  Records records = seeds_of("a", 1, 1);
  name_variants(records);
  CHECK(by_label(records, {"error.rms"}).notes == std::vector<std::string>{"One seed."});
}

TEST_CASE("equal cost is read off measured points") {
  Records records{run("fem", std::nullopt, 1e-2, 0.1, 10), run("fem", std::nullopt, 1e-4, 0.8, 20),
                  run("fem", std::nullopt, 1e-6, 9, 40), run("net", 0, 1e-3, 1, 10)};
  records[3].history = {{.seconds = 0.05, .error = 0.5}, {.seconds = 0.4, .error = 5e-3}};
  records[3].machine.threads = 2;
  records[0].machine.threads = 1;
  const Json entry = verdicts(records, "fem")[0];
  CHECK(entry["baseline"]["variant"] == "fem grid=10");
  CHECK(entry["equal_time"] == Json{{"cost", 0.1}, {"error", 0.5}, {"baseline_error", 1e-2}});
  CHECK(entry["equal_error"] == Json{{"error", 1e-2}, {"seconds", 0.4}, {"baseline_seconds", 0.1}});
  CHECK(entry["best_classical"]["variant"] == "fem grid=20");
  CHECK(entry["flags"] == Json{"times come from different thread counts"});

  records[3].time.total = 0.105;
  records[3].history.pop_back();
  CHECK(verdicts(records, "fem")[0]["equal_time"] == Json{{"cost", 0.105}, {"error", 1e-3}, {"baseline_error", 1e-2}});
  name_variants(records);
  const Table table = comparison_tables(compare(all_of(records), "fem", Metric("error.relative_l2")))[0];
  CHECK(table.rows[0].back().text == "1.05");
  // 2 / C(8, 4) and 2 / 2^6 are the first below 5%.
  CHECK_THAT(table.notes.at(0), ContainsSubstring("4 seeds on each side") && ContainsSubstring("6 against"));
}

TEST_CASE("a table pools seeds and nothing else") {
  Records records{run("a", 0, 1),
                  run("a", 1, 3),
                  run("a", 2, std::nullopt),
                  run("a", 0, 0.5, 1, 20),
                  run("b", std::nullopt, 4),
                  run("b", std::nullopt, 1, 1, 19)};
  records[3].caveats = {Caveat::lift};
  name_variants(records);
  const Table table = by_label(records, {"error.relative_l2", "observed_order"});
  REQUIRE(table.rows.size() == 4);
  CHECK(table.rows[0][0].text == "a grid=10");
  CHECK(table.rows[0][1].value == 3);
  CHECK(table.rows[0][1].details() == " [1, 3] (1/3 failed)");
  CHECK(table.rows[1][1].marks() == "†");
  CHECK_FALSE(table.rows[1][1].best);
  CHECK(table.rows[3][1].best);
  CHECK(table.rows[3][2].text == "2.00");
}

TEST_CASE("names stay text in every format") {
  Records records{run("=cmd|'/c x'!A0 <b>&\\input{x}_[a](b)\x1b[2J", 0, 1)};
  name_variants(records);
  const Table table = by_label(records, {"error.rms"});
  CHECK_THAT(to_csv(table), ContainsSubstring("\n'=cmd"));
  CHECK_THAT(to_csv(tidy_table(records)), !ContainsSubstring(",=cmd"));
  CHECK_THAT(to_html(table), ContainsSubstring("&lt;b&gt;&amp;"));
  CHECK_THAT(to_latex(table), ContainsSubstring(R"(\&\textbackslash{}input\{x\}\_)"));
  CHECK_THAT(to_markdown(table), ContainsSubstring(R"(=cmd\|)") && ContainsSubstring(R"(\[a\](b))"));
  CHECK_THAT(to_terminal(table, 100), !ContainsSubstring("\x1b"));
}

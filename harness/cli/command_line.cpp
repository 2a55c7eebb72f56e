#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "harness/cli/commands.hpp"
#include "harness/cli/interrupt.hpp"
#include "harness/cli/terminal.hpp"
#include "harness/host/installation.hpp"
#include "harness/host/process.hpp"
#include "harness/methods/python_environment.hpp"

namespace pdetrial::harness {
namespace {

constexpr const char* examples = R"(Examples:
  pdetrial reproduce --quick                      the survey's six tables, with training cut short
  pdetrial solve heat --method gauss-newton       one run
  pdetrial new problem mine && pdetrial check mine.toml
  pdetrial run overview && pdetrial compare out/overview --baseline fem

Exit status: 0 done, 1 a run did not succeed, 2 bad input, 130 interrupted.)";

const std::map<std::string, Scaffold> scaffolds{
    {"problem", Scaffold::problem}, {"study", Scaffold::study}, {"method", Scaffold::method}};

/// Declares the commands. Parsing leaves the chosen one in `action_`.
class CommandLine {
 public:
  explicit CommandLine(std::string typed) {
    run_.options.command = std::move(typed);
    app_.footer(examples);
    app_.set_version_flag("--version", fmt::format("pdetrial {} {}", version(), build_description().commit));
    app_.require_subcommand(0, 1);
    app_.allow_extras();
    add_studies();
    add_solve();
    add_results();
    add_discovery();
    add_internal();
  }

  int run(Words arguments) {
    try {
      std::ranges::reverse(arguments);  // as CLI11 takes them
      app_.parse(arguments);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? exit_done : exit_bad_input;
    }
    if (!app_.remaining().empty()) throw InputError("{}", unknown_name("command", app_.remaining()[0], names_));
    if (action_) return action_();
    fmt::print(stderr, "{}", app_.help());
    return exit_bad_input;
  }

 private:
  CLI::App& add(const std::string& name, const std::string& summary, const std::string& example,
                const std::function<int()>& action) {
    CLI::App& command = *app_.add_subcommand(name, summary)
                             ->allow_extras(false)
                             ->footer("Example:\n  pdetrial " + name + " " + example);
    if (example.empty()) command.group("");
    if (!example.empty()) names_.push_back(name);
    command.callback([this, action] { action_ = action; });
    return command;
  }

  /// An option that may be given again, with one value each time.
  template <class Values>
  static CLI::Option* repeatable(CLI::App& command, const std::string& name, Values& values, const std::string& help) {
    return command.add_option(name, values, help)->allow_extra_args(false);
  }

  void add_studies() {
    const auto action = [this] { return study_command(run_); };
    CLI::App& reproduce =
        add("reproduce", "A paper's tables, beside the printed values", "survey --table 1 --seeds 3", action);
    run_.study = "survey";
    reproduce.add_option("paper", run_.study, "The default is survey")->check(CLI::IsMember({"survey", "meshfree"}));
    repeatable(reproduce, "--table", run_.options.tables, "Only this table");
    repeatable(reproduce, "--with", run_.options.changes.added_methods, "Add a method, built in or from a folder");
    reproduce.add_flag("--quick", run_.options.changes.quick, "Cut training short, to see that everything works");
    CLI::App& run = add("run", "A sweep; running it again resumes it", "my-study.toml --jobs 2", action);
    run.add_option("study", run_.study, "A built-in name or a file")->required();
    for (CLI::App* command : {&reproduce, &run}) {
      command->add_option("--seeds", run_.options.changes.seed_count, "How many seeds, in place of the study's")
          ->check(CLI::Range(1, 100'000));
      command->add_option("--seed", run_.options.changes.first_seed, "The first seed")
          ->check(CLI::Range(0, 2'000'000'000));
      command->add_option("--out", run_.options.out, "The output folder; by default out/NAME");
      command->add_option("--jobs", run_.options.jobs, "Runs at once; they share the cores")
          ->check(CLI::Range(1, 100'000));
      command
          ->add_option_function<std::string>(
              "--executor",
              [this](const std::string& name) {
                run_.options.executor = name == "slurm" ? Executor::slurm : Executor::local;
              },
              "Where the runs go")
          ->check(CLI::IsMember({"local", "slurm"}));
      command->add_flag("--wait", run_.options.wait, "With slurm, stay until the runs are done");
      command->add_flag("--retry-failed", run_.options.retry_failed, "Do again the runs that did not succeed");
      command->add_flag("--dry-run", run_.dry_run, "List the runs that are left, and write nothing");
      command->add_flag_callback(
          "--no-page", [this] { run_.options.with_page = false; }, "Leave out the figures and the HTML page");
      command->add_flag("--force", run_.options.force, "Write into a folder that holds other things");
    }
  }

  void add_solve() {
    CLI::App& solve = add("solve", "One run", "wave --method fem --grid 65 --param c=3 --probe 0.5,1",
                          [this] { return solve_command(solve_); });
    solve.add_option("problem", solve_.problem, "A built-in name or a file")->required();
    solve.add_option("--method", solve_.method, "A built-in name or a method's folder")->required();
    for (const auto& [name, help] : {std::pair<std::string, const char*>("grid", "Points along each axis"),
                                     {"layers", "Hidden layers"},
                                     {"width", "Units in each hidden layer"}}) {
      solve
          .add_option_function<std::string>(
              "--" + name, [this, name](const std::string& value) { solve_.settings.push_back(name + "=" + value); },
              help)
          ->type_name("INT");
    }
    solve.add_option("--seed", solve_.options.seed, "The default is 0")->check(CLI::Range(0, 2'000'000'000));
    repeatable(solve, "--set", settings_, "KEY=VALUE; `pdetrial describe METHOD` lists the options")
        ->each([this](const std::string& word) { solve_.settings.push_back(word); });
    repeatable(solve, "--param", solve_.parameters, "NAME=VALUE, in place of the problem's");
    repeatable(solve, "--probe", solve_.probes, "Report the solution at X,Y,Z,T");
    repeatable(solve, "--export", solve_.options.exports, "Write the solution to a .csv or .vtk file");
    solve.add_option("--repeats", solve_.options.repeats, "Clock the run this often, and take the median")
        ->check(CLI::Range(1, 100'000));
    solve.add_option("--out", solve_.options.out, "Store the record and the solution in this folder");
    solve.add_flag("--json", solve_.json, "Print the record and nothing else");
    solve.add_flag("--force", solve_.options.force, "Write into a folder that holds other things");

    CLI::App& eval =
        add("eval", "A stored solution at new points", "out/heat/runs/ID.json --points points.csv --expression u_x",
            [this] { return eval_command(eval_); });
    eval.add_option("record", eval_.record, "A file in an output folder's runs/")->required();
    eval.add_option("--points", eval_.points, "A CSV file with a column for each axis");
    repeatable(eval, "--expression", eval_.expressions,
               "In place of the unknowns: any expression in them, such as u_x");
    repeatable(eval, "--export", eval_.exports, "Write the solution to a .csv or .vtk file");
    eval.add_flag("--trust", eval_.trust,
                  "Run the command or plug-in that the record names, even if it is new to you or has changed");
  }

  void add_results() {
    CLI::App& report = add("report", "Tables and figures from stored runs", "out/survey --format tex,pdf",
                           [this] { return report_command(folders_, report_); });
    report.add_option("folders", folders_, "Output folders; a run in several counts once")->required();
    repeatable(report, "--format", report_.formats, "By default all")
        ->delimiter(',')
        ->check(CLI::IsMember(all_formats));
    repeatable(report, "--by", report_.by, "Add tables by this option");
    report.add_option("--out", report_.out, "By default the one folder itself, or out/report for several");
    report.add_flag("--force", report_.force, "Write into a folder that holds other things");

    CLI::App& compare = add("compare", "Who wins, by how much, and whether the seeds bear it out",
                            "out/overview --baseline fem", [this] { return compare_command(folders_, compare_); });
    compare.add_option("folders", folders_, "Output folders; a run in several counts once")->required();
    compare.add_option("--baseline", compare_.baseline, "A label or a variant")->required();
    compare.add_option("--metric", compare_.metric, "A field of the records; lower is better")->capture_default_str();
    compare.add_flag("--json", compare_.json, "Print the comparison as JSON");
  }

  void add_discovery() {
    CLI::App& check = add("check", "What was understood, what is wrong, and which methods apply", "my-problem.toml",
                          [this] { return check_command(name_, settings_); });
    check.add_option("problem", name_, "A built-in name or a file")->required();
    repeatable(check, "--param", settings_, "NAME=VALUE, in place of the problem's");
    add("list", "The built-in problems, methods or studies", "methods", [this] { return list_command(kind_); })
        .add_option("kind", kind_)
        ->required()
        ->check(CLI::IsMember({"problems", "methods", "studies"}));
    add("describe", "A problem, a study, or a method with its options", "fem",
        [this] { return describe_command(name_); })
        .add_option("name", name_)
        ->required();
    CLI::App& fresh = add("new", "A working problem, study or method to start from", "method mine --from python",
                          [this] { return new_command(scaffolds.at(kind_), name_, from_); });
    fresh.add_option("kind", kind_)->required()->check(CLI::IsMember(scaffolds));
    fresh.add_option("name", name_)->required();
    fresh.add_option("--from", from_, "A built-in one; for a method also python or torch");
    CLI::App& verify = add("verify", "Hold a method to the contract that all methods keep", "./mine --set steps=2000",
                           [this] { return verify_command(name_, settings_); });
    verify.add_option("method", name_, "A built-in name or a method's folder")->required();
    repeatable(verify, "--set", settings_, "KEY=VALUE");
    add("install", "Install a Python method's requirements into its own environment", "./mine",
        [this] {
          install_requirements(name_, Terminal().observer());
          return exit_done;
        })
        .add_option("folder", name_)
        ->required();
    // Listed for the help alone: `run_program` hands its arguments on unparsed.
    add("python", "The Python in which `import pdetrial` works; all that follows goes to it", "my_script.py", {});
  }

  void add_internal() {
    add("worker", "Serve runs", "", [this]() -> int { worker_command(name_); }).add_option("log", name_)->required();
    CLI::App& task = add("task", "One task of a job array", "", [this] {
      catch_interrupts();
      run_task(name_, kind_, Terminal().observer());
      return interrupted() ? exit_interrupted : exit_done;
    });
    task.add_option("folder", name_)->required();
    task.add_option("index", kind_)->required();
  }

  CLI::App app_{"Benchmarks and compares PDE solvers, neural and classical, on the same problems.", "pdetrial"};
  std::function<int()> action_;
  Words names_;
  RunArguments run_;
  SolveArguments solve_;
  EvalArguments eval_;
  std::vector<fs::path> folders_;
  ReportOptions report_;
  CompareArguments compare_;
  std::string kind_;
  std::string name_;
  std::string from_;
  Words settings_;
};

}  // namespace

int run_program(const Words& arguments) {
  const auto fail = [](const std::exception& error, int status) {
    fmt::print(stderr, "pdetrial: {}\n", error.what());
    return status;
  };
  try {
    if (!arguments.empty() && arguments[0] == "python") python_command({arguments.begin() + 1, arguments.end()});
    std::signal(SIGPIPE, SIG_IGN);  // a child that has gone is handled where it is written to
    std::string typed = "pdetrial";
    for (const std::string& word : arguments) typed += " " + shell_word(word);
    return CommandLine(typed).run(with_one_assignment_each(arguments));
  } catch (const InputError& error) {
    return fail(error, exit_bad_input);
  } catch (const results::NewerFormat& error) {
    return fail(error, exit_bad_input);
  } catch (const Cancelled& error) {
    return fail(error, exit_interrupted);
  } catch (const std::system_error& error) {
    return error.code() == std::errc::broken_pipe ? exit_run_failed : fail(error, exit_run_failed);
  } catch (const std::exception& error) {
    return fail(error, exit_run_failed);
  }
}

}  // namespace pdetrial::harness

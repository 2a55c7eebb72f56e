#include "harness/executors/messages.hpp"

#include "results/records/mapping.hpp"

namespace pdetrial {

template <>
struct Mapping<harness::Request> {
  static void fields(auto& request, auto&& field) {
    field("record", request.plan);
    field("folder", request.folder);
    field("stores_solution", request.stores_solution, Presence::defaulted);
    field("repeats", request.repeats);
    field("threads", request.threads);
    field("probes", request.probes);
    field("exports", request.exports);
  }
};

template <>
struct Mapping<harness::Reply> {
  static void fields(auto& reply, auto&& field) {
    field("progress", reply.progress, Presence::unless_empty);
    field("solving", reply.solving, Presence::unless_empty);
    field("solved", reply.solved, Presence::unless_empty);
    field("record", reply.record, Presence::unless_empty);
    field("error", reply.error, Presence::unless_empty);
  }
};

namespace harness {

std::string to_line(const Request& request) { return dump(json_of(request)); }

std::string to_line(const Reply& reply) { return dump(json_of(reply)); }

Request request_in(const std::string& line) { return from_json<Request>(Json::parse(line)); }

Reply reply_in(const std::string& line) { return from_json<Reply>(Json::parse(line)); }

}  // namespace harness
}  // namespace pdetrial

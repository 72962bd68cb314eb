#include "crosstally/kinds/arranger/sqon_job.hpp"

#include "crosstally/kinds/arranger/sqon_writer.hpp"

namespace crosstally {
namespace {

class SqonJob final : public Job {
 public:
  SqonJob(const Input& request, const Config& config) : Job(config) {
    request.allow_only({"filters"});
    filter_ = read_sqon(request["filters"], mentions);
    for (const NodeConfig& node : config.nodes) excluded.push_back(node.kind_name != "arranger");
  }

  // A node that cannot read the filter fails here, and so is not among those written.
  void start(Source& source) override { source.scope(filter_); }

  MaybeProblem write(Sources sources, Report& report) override {
    Json& filters = report.body["filters"] = Json::object();
    for (Source* source : sources) {
      auto sqon = arranger::write_sqon(source->scope(filter_)->filter, *source->schema());
      if (sqon) filters[source->node().id] = std::move(*sqon);
    }
    return {};
  }

 private:
  Filter filter_;
};

}  // namespace

JobPtr create_sqon_job(const Input& request, const Config& config) {
  return std::make_unique<SqonJob>(request, config);
}

}  // namespace crosstally

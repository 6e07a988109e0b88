#include "cuda/sources.hpp"

namespace crosswarp::test {
namespace {

using testing::ElementsAre;

TEST(Language, KernelsPassTheirOwnChecks) {
  for (const char* file : {"language.cu", "names_of_std.cu", "standard_library.cu"}) {
    const Module module = load_cuda(file);
    ASSERT_FALSE(module.kernel_names().empty());
    for (const std::string& name : module.kernel_names()) expect_checks_hold(module[name]);
  }
}

TEST(Language, KernelsHaveTheirSourcesNames) {
  const Module module = load_cuda("names.cu");
  EXPECT_THAT(module.kernel_names(),
              ElementsAre("plain", "with_c_linkage", "internal", "outer::inner::nested",
                          "outer::inner::declared_here", "hidden", "overloaded(int*)",
                          "overloaded(unsigned int*)", "generic<int, 0>", "generic<int, 11>",
                          "generic<int, 12>", "deduced"));
  const std::pair<const char*, int> cases[] = {{"plain", 1},
                                               {"with_c_linkage", 2},
                                               {"internal", 3},
                                               {"outer::inner::nested", 4},
                                               {"outer::inner::declared_here", 5},
                                               {"hidden", 6},
                                               {"overloaded(int*)", 7},
                                               {"overloaded( int * x)", 7},
                                               {"generic<int, 0>", 9},
                                               {"generic<int>", 10},
                                               {"generic<int, 12>", 12},
                                               {"generic<int,13>", 13},
                                               {"deduced", 14},
                                               {"two_templates<int>(int*)", 15},
                                               {"generic<int, WIDTH * height, true>", -20}};
  for (const auto& [name, number] : cases) {
    const Array x = Array::zeros({1}, Dtype::int32);
    module[name]({x}, {.groups = 1, .group_size = 1});
    EXPECT_THAT(values_of<int>(x), ElementsAre(number)) << name;
  }
  EXPECT_EQ(module["internal"].info().max_group_size, 128);
  EXPECT_EQ(module["generic<int>"].info().max_group_size, 320);
  EXPECT_THAT([&] { module["overloaded"]; }, throws<LaunchError>("overloaded(unsigned int*)"));
  EXPECT_THAT([&] { module["generic<int, nope>"]; },
              throws<CompileError>("<kernel name>:1:14", "'nope'"));
  EXPECT_THAT([&] { module["generic"]; }, throws<CompileError>("names.cu:", "is a template"));
  EXPECT_THAT([&] { module["generic<3>"]; }, throws<CompileError>("does not name one kernel"));
  EXPECT_THAT([&] { module["two_templates<int>"]; },
              throws<CompileError>("does not name one kernel"));
}

TEST(Parameters, HaveDtypes) {
  std::vector<std::string> described;
  for (const Parameter& each : load_cuda("parameters.cu")["types"].info().parameters) {
    described.push_back(each.name + (each.kind == ParameterKind::array ? " array " : " value ") +
                        std::string(each.dtype ? name_of(*each.dtype) : "none") + " x" +
                        std::to_string(each.components) + " in " +
                        std::to_string(each.element_bytes));
  }
  EXPECT_THAT(
      described,
      ElementsAre("a array float64 x1 in 8", "b array float16 x1 in 2", "c value bfloat16 x1 in 2",
                  "d array float32 x4 in 16", "e value float32 x3 in 12", "f value uint32 x3 in 12",
                  "g value int16 x1 in 2", "h value bool x1 in 1", "i array float16 x2 in 4",
                  "j array none x1 in 1", "k value none x1 in 16",
                  "argument12 value uint64 x1 in 8", "rows array float32 x3 in 12"));
}

TEST(Parameters, AStructWithPointersIsItsMembers) {
  struct Plain {
    char tag;
    double value;
  };
  const Plain fixed{0, 10}, changed{0, 1000};
  const Module module = load_cuda("parameters.cu");
  const Array out = Array::zeros({4}, Dtype::float32);
  module["combine"]({100, named("m.width", 3), named("m.negate", false), named("m.elements", out),
                     named("m.more.terms[0]", iota({3})), named("m.more.terms[1]", iota({3})),
                     named("m.more.factor", 2),
                     named("fixed", Argument::Bytes(std::as_bytes(std::span(&fixed, 1)))),
                     named("changed", Argument::Bytes(std::as_bytes(std::span(&changed, 1))))},
                    {.groups = 1, .group_size = 4});
  EXPECT_THAT(values_of(out), ElementsAre(1110, 1115, 1120, 0));
  EXPECT_EQ(changed.value, 1000);

  module["launch_combine"]({out, iota({4})}, {.groups = 1, .group_size = 1});
  EXPECT_THAT(values_of(out), ElementsAre(1108, 1105, 1102, 0));
}

TEST(Parameters, ReachATemplateChildAndCopiesInItsStream) {
  const Array x = iota({4});
  load_cuda("parameters.cu")["launch_in_order"]({x}, {.groups = 1, .group_size = 1});
  EXPECT_THAT(values_of(x), ElementsAre(1.75, 1.75, 0, 3));
}

TEST(Parameters, RestrictDoesNotHideOtherThreadsWrites) {
  const Array y = Array::zeros({64}, Dtype::int32);
  load_cuda("parameters.cu")["exchange"]({Array::zeros({64}, Dtype::int32), y},
                                         {.groups = 1, .group_size = 64});
  std::vector<int> expected = values_of<int>(iota({64}));
  std::ranges::reverse(expected);
  EXPECT_EQ(values_of<int>(y), expected);
}

TEST(Variables, AreListedAndKeepTheirValues) {
  const Module module = load_cuda("parameters.cu");
  EXPECT_THAT(module.variable_names(),
              testing::UnorderedElementsAre("weights", "total", "idle", "settings::factor"));
  EXPECT_EQ(module.variable("weights").shape(), (Shape{2, 3}));
  EXPECT_THAT(values_of(module.variable("weights")), ElementsAre(1, 2, 3, 0, 0, 0));
  module.variable("settings::factor").elements<double>()[0] = 2;
  const Array calls = Array::zeros({1}, Dtype::int32);
  for (int launch = 0; launch < 2; ++launch) {
    module["accumulate"]({calls}, {.groups = 1, .group_size = 1});
  }
  EXPECT_THAT(values_of(calls), ElementsAre(102));
  EXPECT_THAT(values_of(module.variable("total")), ElementsAre(32));
}

TEST(Options, MathsModesChangeWhatMayBeRearranged) {
  const std::string source = "__global__ void k(float* x) { x[0] = (x[0] + x[1]) - x[1]; }";
  for (const auto& [mode, expected] : {std::pair{MathMode::safe, 0}, {MathMode::fast, 1}}) {
    const Array x = array_of({1.0F, 1e20F});
    compile_cuda(source, {.math_mode = mode})["k"]({x}, {.groups = 1, .group_size = 1});
    EXPECT_EQ(values_of(x)[0], expected);
  }
}

}  // namespace
}  // namespace crosswarp::test

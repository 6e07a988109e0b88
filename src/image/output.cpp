#include "image/output.hpp"

#include "image/vips/encoder.hpp"
#include "runtime/arrays/strided.hpp"
#include "runtime/arrays/transfer.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::image {
namespace {

OutputKind kind_with(Channels channels, const Layout& input) {
  if (channels == Channels::automatic) {
    return {input.dtype, input.has_colour() ? Colour::rgb_if_vector : Colour::expected_grey,
            input.has_alpha()};
  }
  const bool has_colour = channels == Channels::rgb || channels == Channels::rgba;
  return {input.dtype, has_colour ? Colour::rgb : Colour::luma,
          channels == Channels::grey_alpha || channels == Channels::rgba};
}

class FileOutput final : public Output {
 public:
  FileOutput(const std::filesystem::path& path, const Options& options)
      : path_(path),
        options_(options),
        format_(format_by_extension(path)),
        traits_(traits_of(format_)) {
    const bool is_lossy = format_ == Format::jpeg || format_ == Format::webp;
    if (is_lossy ? options.compression.has_value() : options.quality.has_value()) {
      fail("image: {} has no {}; set its {}", traits_.name, is_lossy ? "compression" : "quality",
           is_lossy ? "quality" : "compression");
    }
    replacement_.emplace(path);
  }

  OutputKind kind_for(const Layout& input) const override {
    if (input.pixels() == 0 || std::max(input.width, input.height) > traits_.max_side) {
      fail<Error>(
          "cannot write {}: the image is {} x {} pixels, but the sides of a {} are from 1 to {}{}",
          replacement_->file().description(), input.width, input.height, traits_.name,
          traits_.max_side,
          traits_.has_few_bits ? "" : "\n  hint: PNG and TIFF hold larger images");
    }
    OutputKind kind = kind_with(options_.channels, input);
    if (kind.has_alpha && !traits_.has_alpha && options_.channels != Channels::automatic) {
      fail("image: {} has no alpha; ask for other channels, or write a PNG", traits_.name);
    }
    kind.has_alpha &= traits_.has_alpha;
    if (!traits_.has_grey && kind.colour != Colour::luma) kind.colour = Colour::rgb;
    if (kind.dtype == Dtype::float16) kind.dtype = Dtype::float32;
    if (size_of(kind.dtype) > size_of(traits_.deepest)) kind.dtype = traits_.deepest;
    return kind;
  }

  int grey_bits_for(const Layout& input) const override {
    return traits_.has_few_bits ? input.grey_bits : 0;
  }

  std::uint64_t whole_image_bytes(const Layout& layout, const Input& input) const override {
    return encoding_for(input).whole_image_bytes(layout);
  }

  std::filesystem::path scratch_folder() const override { return replacement_->folder(); }

  void start(const Layout& layout, const Input& input) override {
    if (encoding_) replacement_.emplace(path_);
    layout_ = layout;
    encoding_.emplace([file = replacement_->file(), encoding = encoding_for(input), layout,
                       original = input.file()](StripQueue& queue, const StopFlag& stop) {
      encode(file.stopped_by(stop), encoding, layout, original ? original->header() : nullptr,
             [&] { return queue.pop(); });
    });
    device_ = input.array() ? input.array()->device() : "cpu";
  }

  Array strip(int /*top*/, int rows) override {
    return Array::empty(layout_.shape_of(rows), layout_.dtype, device_);
  }

  void write(const Array& strip) override {
    encoding_->queue().push(strip.to("cpu"), options_.poll);
  }
  void finish() override { encoding_->finish(options_.poll); }
  void commit() override { replacement_->commit(); }

 private:
  Encoding encoding_for(const Input& input) const {
    return {format_, options_.quality, options_.compression,
            !options_.quality && (!input.file() || input.file()->is_lossless()),
            input.file() && format_ == Format::png ? input.file()->png_chunks() : ""};
  }

  std::filesystem::path path_;
  const Options& options_;
  Format format_;
  const FormatTraits& traits_;
  std::optional<Replacement> replacement_;
  Layout layout_;
  std::string device_;
  std::optional<Stage> encoding_;
};

class ArrayOutput final : public Output {
 public:
  ArrayOutput(std::optional<Array>& result, const Options& options)
      : result_(result), channels_(options.channels) {
    if (options.quality || options.compression) {
      fail("image: quality and compression are for files, but the output is an array");
    }
    if (!result) return;
    given_ = layout_of(*result, "output");
    if (result->is_read_only()) fail("image: the output is a read-only array");
    if (repeats_elements(*result)) fail("image: the output is a broadcast array; pass a copy");
    const auto own_channels = static_cast<Channels>(given_->channels);
    if (channels_ != Channels::automatic && channels_ != own_channels) {
      fail("image: the output has {} channels, but others were asked for", given_->channels);
    }
    channels_ = own_channels;
  }

  OutputKind kind_for(const Layout& input) const override {
    OutputKind kind = kind_with(channels_, input);
    if (!given_) return kind;
    if (given_->width != input.width || given_->height != input.height) {
      fail("image: the input is {} x {} pixels, but the output is {} x {}", input.width,
           input.height, given_->width, given_->height);
    }
    kind.dtype = given_->dtype;
    return kind;
  }

  std::uint64_t whole_image_bytes(const Layout& layout, const Input& input) const override {
    return given_ || input.array() ? 0 : layout.row_bytes() * layout.height;
  }

  // Unlike /tmp, it is seldom held in memory.
  std::filesystem::path scratch_folder() const override {
    return std::filesystem::is_directory("/var/tmp") ? "/var/tmp" : "/tmp";
  }

  void start(const Layout& layout, const Input& input) override {
    const Array* model = given_ ? &*result_ : input.array();
    if (given_ && result_->is_row_contiguous() && result_->dtype() == layout.dtype) {
      pixels_ = result_;
      return;
    }
    Shape shape = layout.shape_of(layout.height);
    const bool has_channel_axis = model && model->ndim() == 3 && model->shape()[2] == 1;
    if (layout.channels == 1 && !has_channel_axis) shape.pop_back();
    pixels_ = Array::empty(std::move(shape), layout.dtype, model ? model->device() : "");
  }

  Array strip(int top, int rows) override { return rows_of(*pixels_, top, rows); }

  void commit() override {
    if (!given_) {
      result_ = pixels_;
    } else if (pixels_->data() != result_->data()) {
      const bool converts = pixels_->dtype() != result_->dtype();
      copy_elements(converts ? pixels_->astype(result_->dtype()) : *pixels_, *result_);
    }
  }

 private:
  std::optional<Array>& result_;
  Channels channels_;
  std::optional<Layout> given_;
  std::optional<Array> pixels_;
};

}  // namespace

std::unique_ptr<Output> file_output(const std::filesystem::path& path, const Options& options) {
  return std::make_unique<FileOutput>(path, options);
}

std::unique_ptr<Output> array_output(std::optional<Array>& array, const Options& options) {
  return std::make_unique<ArrayOutput>(array, options);
}

}  // namespace crosswarp::image

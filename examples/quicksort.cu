// Sorts data[begin] to data[end - 1]. Launch it with one thread; each part gets a launch of its own.
constexpr int short_range = 32;

__device__ void insertion_sort(int* data, int begin, int end) {
  for (int i = begin + 1; i < end; ++i) {
    int value = data[i];
    int place = i;
    for (; place > begin && data[place - 1] > value; --place) data[place] = data[place - 1];
    data[place] = value;
  }
}

// Gives the start of the upper part. Neither part is empty.
__device__ int partition(int* data, int begin, int end) {
  int pivot = data[begin + (end - begin - 1) / 2];
  for (int low = begin, high = end - 1;; ++low, --high) {
    while (data[low] < pivot) ++low;
    while (data[high] > pivot) --high;
    if (low >= high) return high + 1;
    int swapped = data[low];
    data[low] = data[high];
    data[high] = swapped;
  }
}

__global__ void quicksort(int* data, int begin, int end) {
  // The thread keeps the longer part, so that launches nest at most log2(end - begin) deep.
  while (end - begin > short_range) {
    int middle = partition(data, begin, end);
    if (middle - begin < end - middle) {
      quicksort<<<1, 1, 0, cudaStreamFireAndForget>>>(data, begin, middle);
      begin = middle;
    } else {
      quicksort<<<1, 1, 0, cudaStreamFireAndForget>>>(data, middle, end);
      end = middle;
    }
  }
  insertion_sort(data, begin, end);
}

// The intrinsics of the kernel IR. docs/kernel-ir.md says what each one means.
#pragma once

enum __cw_op : int {
  __cw_op_add,
  __cw_op_multiply,
  __cw_op_min,
  __cw_op_max,
  __cw_op_unsigned_min,
  __cw_op_unsigned_max,
  __cw_op_and,
  __cw_op_or,
  __cw_op_xor,
};

extern "C" {

unsigned __cw_global_id(int axis);
unsigned __cw_local_id(int axis);
unsigned __cw_local_index();
unsigned __cw_lane();
unsigned __cw_warp();
unsigned __cw_group_id(int axis);
unsigned __cw_group_count(int axis);
unsigned __cw_group_size(int axis);
unsigned __cw_launch_group_size(int axis);
unsigned __cw_total_threads(int axis);

void __cw_barrier();
void __cw_warp_barrier();
unsigned __cw_ballot(int vote);
unsigned __cw_shuffle(unsigned value, unsigned lane);

int __cw_reduce_i32(int op, int value);
long long __cw_reduce_i64(int op, long long value);
float __cw_reduce_f32(int op, float value);

int __cw_scan_i32(int op, int value);
long long __cw_scan_i64(int op, long long value);
float __cw_scan_f32(int op, float value);

int __cw_exclusive_scan_i32(int op, int value);
long long __cw_exclusive_scan_i64(int op, long long value);
float __cw_exclusive_scan_f32(int op, float value);

int __cw_print(const char* format, ...);
[[noreturn]] void __cw_fail(const char* text);
void __cw_launch(const void* kernel, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                 unsigned size_x, unsigned size_y, unsigned size_z, unsigned long long shared_bytes,
                 unsigned long long stream, ...);
void __cw_launch_threads(const void* kernel, unsigned threads_x, unsigned threads_y,
                         unsigned threads_z, unsigned size_x, unsigned size_y, unsigned size_z,
                         unsigned long long shared_bytes, unsigned long long stream, ...);
int __cw_last_error(int clear);
unsigned long long __cw_new_stream();
unsigned __cw_residency(const void* kernel, unsigned word);

}  // extern "C"

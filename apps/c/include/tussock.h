/* Tussock's C interface.
 *
 * A function that can fail returns a status, and tussock_last_error() then says why. No function prints,
 * exits or keeps a pointer that it was given, unless it says so. Text is UTF-8. A model never changes, so any
 * number of threads may use one at once. */
#ifndef TUSSOCK_H
#define TUSSOCK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using,readability-identifier-naming) */

typedef enum tussock_status {
  TUSSOCK_OK = 0,
  TUSSOCK_BAD_DATA = 1,  /* A file or matrix is wrong, or cannot be read or written. */
  TUSSOCK_BAD_USAGE = 2, /* An argument or parameter is wrong. */
  TUSSOCK_DEVICE_ERROR = 3,
  TUSSOCK_CANCELLED = 4, /* The progress callback asked to stop. */
  TUSSOCK_OUT_OF_MEMORY = 5,
  TUSSOCK_INTERNAL_ERROR = 6
} tussock_status;

/* The message of the calling thread's latest failure, valid until its next one. Never null. */
const char* tussock_last_error(void);

/* Such as "0.1.0". */
const char* tussock_version(void);

/* ---- Data ---- */

enum { TUSSOCK_FLOAT32 = 0, TUSSOCK_FLOAT64 = 1, TUSSOCK_ON_DEVICE = 2, TUSSOCK_CSR = 4, TUSSOCK_CSC = 8 };

/* What a matrix's `data` points to if its type has TUSSOCK_CSR or TUSSOCK_CSC. `starts` has an offset into
 * the other two for each row, or for CSC each column, and then their length. In CSR each row's indices must
 * ascend. */
typedef struct tussock_sparse {
  const void* values;
  const int32_t* indices;
  const int64_t* starts;
} tussock_sparse;

/* A borrowed matrix of samples by features. NaN is a missing value. */
typedef struct tussock_matrix {
  const void* data;
  size_t rows, columns;
  size_t row_stride, column_stride; /* In elements. If both are 0, the rows follow one another. */
  int type; /* TUSSOCK_FLOAT32 or TUSSOCK_FLOAT64; add TUSSOCK_ON_DEVICE for CUDA memory, or a sparse form. */
} tussock_matrix;

/* Rows with all that training can know of them. What is not given is null or 0. */
typedef struct tussock_dataset {
  tussock_matrix features;
  const float* labels;
  size_t targets; /* Labels to a row; 0 stands for 1. */
  const float* weights;
  const uint32_t* groups; /* Rows with one number are one query, and are held out together. */
  const float* base_margins;
  size_t margins_per_row;
} tussock_dataset;

/* ---- Options ---- */

/* For training and batch prediction. Wherever options are taken, null gives the defaults. */
typedef struct tussock_options tussock_options;

tussock_status tussock_options_create(tussock_options** options);
void tussock_options_free(tussock_options* options);

/* Takes the names and values of the command line, such as "max_depth", "4". Prediction reads "threads" and
 * "device". */
tussock_status tussock_options_set(tussock_options* options, const char* name, const char* value);

/* Names the next column. If `category_count` is not 0, the column holds positions in `categories`. */
tussock_status tussock_options_add_feature(tussock_options* options, const char* name,
                                           const char* const* categories, size_t category_count);

/* Names the next class. If classes are named, labels are their positions. */
tussock_status tussock_options_add_class(tussock_options* options, const char* name);

/* Rows to score after every round. The arrays must outlive training. `weights` may be null. */
tussock_status tussock_options_add_validation(tussock_options* options, const tussock_matrix* features,
                                              const float* labels, const float* weights);

/* Called on the training thread with a score for each validation set. Anything but 0 cancels training. */
typedef int (*tussock_progress)(void* context, int done, int total, const double* scores, size_t score_count);
tussock_status tussock_options_set_progress(tussock_options* options, tussock_progress callback,
                                            void* context);

tussock_status tussock_options_add_validation_set(tussock_options* options, const tussock_dataset* data);

/* Callbacks that return anything but 0 cancel training. Their rows may be fewer than were given, and class
 * labels are positions. `margins`, `gradients` and `hessians` have `outputs` values to a row. Training
 * applies the weights. */
typedef int (*tussock_objective)(void* context, size_t rows, size_t outputs, const float* labels,
                                 const float* margins, float* gradients, float* hessians);
typedef int (*tussock_metric)(void* context, size_t rows, size_t outputs, const float* labels,
                              const float* margins, double* value);
tussock_status tussock_options_set_objective(tussock_options* options, tussock_objective callback,
                                             void* context);
tussock_status tussock_options_set_metric(tussock_options* options, tussock_metric callback, void* context,
                                          int higher_is_better);

/* Keeps progress in this file at most every so many seconds, and goes on from it if it exists. */
tussock_status tussock_options_set_checkpoint(tussock_options* options, const char* path, double seconds);

/* ---- Models ---- */

typedef struct tussock_model tussock_model;

/* Training adds its rounds or trees to this model's. The model may be freed afterwards. */
tussock_status tussock_options_set_start(tussock_options* options, const tussock_model* model);

/* `labels`, and `weights` unless it is null, are in host memory and have a value for each row. Like every
 * function that makes an object, it stores null if it fails. */
tussock_status tussock_train(const tussock_matrix* features, const float* labels, const float* weights,
                             const tussock_options* options, tussock_model** model);

tussock_status tussock_train_dataset(const tussock_dataset* data, const tussock_options* options,
                                     tussock_model** model);

/* A new model with only the rounds from `begin` up to `end`, counted from 0. */
tussock_status tussock_model_take_rounds(const tussock_model* model, size_t begin, size_t end,
                                         tussock_model** part);

/* These take Tussock's formats, and XGBoost's JSON and UBJSON. */
tussock_status tussock_model_load(const char* path, tussock_model** model);
tussock_status tussock_model_load_bytes(const void* bytes, size_t size, tussock_model** model);

/* Text if the name ends in .json, and the compact form otherwise. Never leaves a partial file. */
tussock_status tussock_model_save(const tussock_model* model, const char* path);
/* The compact form, in memory that the caller gives to free(). */
tussock_status tussock_model_save_bytes(const tussock_model* model, void** bytes, size_t* size);
/* `format` is "xgboost" or "c". */
tussock_status tussock_model_export(const tussock_model* model, const char* format, const char* path);

void tussock_model_free(tussock_model* model);

/* Given a null model or a position past the end, these return 0 or null. Names live as long as the model. */
size_t tussock_model_feature_count(const tussock_model* model);
const char* tussock_model_feature_name(const tussock_model* model, size_t feature);
const char* tussock_model_category_name(const tussock_model* model, size_t feature, size_t category);
size_t tussock_model_class_count(const tussock_model* model); /* 0 for regression. */
const char* tussock_model_class_name(const tussock_model* model, size_t position);
/* The values in one row's prediction: a probability for each class, or the amounts of a regression. */
size_t tussock_model_prediction_width(const tussock_model* model);

size_t tussock_model_output_count(const tussock_model* model); /* Margins to a row. */
size_t tussock_model_tree_count(const tussock_model* model);
size_t tussock_model_round_count(const tussock_model* model);

/* Fills `predictions` row by row. `size` must be the number of rows times the prediction width. */
tussock_status tussock_predict(const tussock_model* model, const tussock_matrix* features,
                               const tussock_options* options, float* predictions, size_t size);

/* One row, on the calling thread. Unless it fails, it neither allocates nor locks. */
tussock_status tussock_predict_row(const tussock_model* model, const float* features, size_t feature_count,
                                   float* prediction, size_t size);

/* The sums before the link, an output count to a row. `base_margins` is null, or as long. */
tussock_status tussock_predict_margins(const tussock_model* model, const tussock_matrix* features,
                                       const float* base_margins, const tussock_options* options,
                                       float* margins, size_t size);

/* ---- Explanations, which run on the CPU ---- */

/* For each row, its leaf's node in each tree. */
tussock_status tussock_predict_leaves(const tussock_model* model, const tussock_matrix* features,
                                      const tussock_options* options, uint32_t* leaves, size_t size);
/* For each row and output, a value for each feature and then the expected margin. */
tussock_status tussock_shap_values(const tussock_model* model, const tussock_matrix* features,
                                   const tussock_options* options, float* values, size_t size);
/* Each feature's share of "gain", "cover" or "count". */
tussock_status tussock_feature_importances(const tussock_model* model, const char* kind, double* shares,
                                           size_t size);
/* The rise in log loss or squared error when each feature is shuffled. Class labels are positions. */
tussock_status tussock_permutation_importances(const tussock_model* model, const tussock_dataset* data,
                                               const tussock_options* options, int repeats, double* rises,
                                               size_t size);

/* ---- Live signals ---- */

/* Classifies sensor streams as they arrive, with a model of signals. For one thread at a time. Once it is
 * made it neither allocates nor locks, unless a call fails. It does not need the model to outlive it. */
typedef struct tussock_online tussock_online;

/* A stream is the channels whose samples arrive together. Its values come in the order of its channels. */
typedef struct tussock_channel {
  size_t stream;
  const char* name;
  double rate; /* Hz; 0 stands for the model's. */
} tussock_channel;

/* Start from tussock_online_defaults(). */
typedef struct tussock_online_options {
  const tussock_channel* channels; /* What will be pushed. By default the model's, a stream for each rate. */
  size_t channel_count;
  double min_confidence;     /* The label is "unsure" if no class is this probable. */
  double stopped_speed;      /* The label is "stopped" below this speed, if the model knows of one. */
  double switch_probability; /* If above 0, smooths the labels: the chance of new ground at each hop. */
  double max_lag;            /* Seconds by which one stream may trail another. */
} tussock_online_options;

/* Its pointers are valid until the next push or finish. */
typedef struct tussock_decision {
  int64_t nanoseconds; /* The window's end. */
  int classified;      /* If 0, the label is "unsure", "stopped", "stale" or "wrong_rate", and not a class. */
  const char* label;
  const float* probabilities;
  size_t probability_count; /* One for each class; 0 if stale or wrong_rate. */
  const char* channel;      /* The one that is stale or at the wrong rate; otherwise empty. */
} tussock_decision;

tussock_online_options tussock_online_defaults(void);
tussock_status tussock_online_create(const tussock_model* model, const tussock_online_options* options,
                                     tussock_online** online);
void tussock_online_free(tussock_online* online);

/* Lists the channels of all streams, in order. Returns 0 past the last. */
int tussock_online_channel(const tussock_online* online, size_t position, tussock_channel* channel);

/* One sample of a stream, on a clock that all streams share. */
tussock_status tussock_online_push(tussock_online* online, size_t stream, int64_t nanoseconds,
                                   const double* values, size_t count);
/* Decides the windows that were waiting for a late stream. The next push starts a new recording. */
tussock_status tussock_online_finish(tussock_online* online);
/* Takes the next decision that the latest push or finish completed. Returns 0 when none is left. */
int tussock_online_next(tussock_online* online, tussock_decision* decision);

/* NOLINTEND(modernize-use-using,readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

#endif

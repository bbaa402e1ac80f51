/* AdvNet: two convolutions of width 3 with ReLU, two dense layers with sigmoids and dropout, and
 * logits for "authentic" and "adversarial". Maps are held as [position][channel], and a
 * convolution's weights as [output][tap][channel]. */
#ifndef HG_SUBNET_ADVNET_H
#define HG_SUBNET_ADVNET_H

#include "nn/linear.h"

constexpr int HG_ADVNET_LAYERS = 5;
constexpr int HG_ADVNET_CLASSES = 2;

/* Start it zeroed. */
typedef struct {
    size_t width; /* of an input. One too short for the convolutions is padded with zeros. */
    hg_parameters parameters;
    hg_parameter *mean, *scale; /* applied to inputs first; no gradient reaches them */
    hg_linear layers[HG_ADVNET_LAYERS];
} hg_advnet;

/* Gives the parameters their shapes, and no values. */
void hg_advnet_shape(hg_advnet *net, size_t width);
/* Draws weights as PyTorch does by default, and sets a scaling that changes nothing. */
void hg_advnet_draw(hg_advnet *net, uint64_t seed);
void hg_advnet_free(hg_advnet *net);

/* One thread's activations. */
typedef struct hg_advnet_pass hg_advnet_pass;

hg_advnet_pass *hg_advnet_pass_new(const hg_advnet *net);
hg_compute *hg_advnet_compute(hg_advnet_pass *pass);
/* Accepts nullptr. */
void hg_advnet_pass_free(hg_advnet_pass *pass);

/* From x[count][width] to logits[count][2], which last until the next pass. Dropout is on unless
 * its seed is 0. */
const float *hg_advnet_forward(hg_advnet_pass *pass, const float *x, size_t count,
                               uint64_t dropout_seed);
/* Adds to the gradients of the parameters, which must be unfrozen. */
void hg_advnet_backward(hg_advnet_pass *pass, const float *dlogits);
/* Cross-entropy of one row against a soft label, with a weight on each class. Sets dlogits[2]. */
double hg_advnet_loss(const float *logits, double label, const double *weights, float *dlogits);
/* The probability of "adversarial". Each vector runs alone, so no batch can change its rounding. */
float hg_advnet_score(hg_advnet_pass *pass, const float *vector);
/* Grad-CAM (Selvaraju et al. 2017) of the vector just scored, for the log-odds of "adversarial", on
 * the second convolution's maps. Sets relevance[width]: an input gets the value of the window that
 * is centred on it, or of the nearest. The parameters must be frozen. */
void hg_advnet_relevance(hg_advnet_pass *pass, float *relevance);

#endif

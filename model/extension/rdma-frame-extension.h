// Copyright (c) 2026 The gpu-rdma authors
// SPDX-License-Identifier: GPL-2.0-only

#ifndef RDMA_FRAME_EXTENSION_H
#define RDMA_FRAME_EXTENSION_H

#include "ns3/packet.h"
#include "ns3/rdma-prefetch.h"

#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

namespace ns3::rdma
{

/// What a capture shows of a frame's extensions.
struct ExtensionCapture
{
    std::vector<uint8_t> bytes;
    uint8_t reservedBits{0};            ///< The seven that the BTH reserves beside the ACK request.
    Ptr<Packet> tags{Create<Packet>()}; ///< Its packet tags go on the result of ToPacket().

    /// Appends a number of up to 8 bytes, in network order.
    void Write(uint64_t number, uint32_t size)
    {
        while (size-- > 0)
        {
            bytes.push_back(static_cast<uint8_t>(number >> 8 * size));
        }
    }
};

/**
 * @ingroup gpu-rdma
 * The extensions of one frame, which are copied and freed with it. Use them through Frame::Add(),
 * Frame::Find() and Frame::Remove().
 *
 * An extension is any struct of your own. All these members are optional:
 *
 * - `static constexpr uint32_t WIRE_BYTES`: what it adds to a frame, unless Add() is told.
 * - `static constexpr bool ECHOED`: whether it moves on to the ACK or NAK that its frame draws.
 * - `void Write(ExtensionCapture&) const`: its bytes in a capture. Without it, a struct of whole
 *   numbers with no padding shows as it lies in memory, and any other as zeros.
 * - `std::vector<uint8_t> Pack() const` and `void Unpack(const std::vector<uint8_t>&)`: how one
 * that is not trivially copyable crosses between MPI processes.
 */
class FrameExtensions
{
  public:
    FrameExtensions() = default;
    FrameExtensions(FrameExtensions&&) noexcept = default;
    FrameExtensions& operator=(FrameExtensions&&) noexcept = default;
    ~FrameExtensions() = default;

    FrameExtensions(const FrameExtensions& other)
        : m_first(other.m_first ? other.CopyAll() : nullptr)
    {
    }

    FrameExtensions& operator=(const FrameExtensions& other)
    {
        return *this = FrameExtensions(other);
    }

    bool IsEmpty() const
    {
        return !m_first;
    }

    /// Starts to fetch the latest into the cache.
    void Prefetch() const
    {
        if (m_first)
        {
            PrefetchLine(m_first.get());
        }
    }

    /// @return The latest of this type, or null.
    template <typename T>
    T* Find() const
    {
        for (Node* node = m_first.get(); node != nullptr; node = node->next.get())
        {
            if (node->type == &NodeOf<T>::TYPE)
            {
                return &static_cast<NodeOf<T>*>(node)->value;
            }
        }
        return nullptr;
    }

    template <typename T>
    T& Add(T value, uint32_t wireBytes)
    {
        auto node = std::make_unique<NodeOf<T>>(std::move(value), wireBytes);
        T& added = node->value;
        node->next = std::move(m_first);
        m_first = std::move(node);
        return added;
    }

    /// @return The wire bytes of the one that Find() gave.
    template <typename T>
    uint32_t Remove()
    {
        return Remove(NodeOf<T>::TYPE);
    }

    /// Takes over another frame's extensions that are echoed. @return Their wire bytes.
    uint32_t TakeEchoed(FrameExtensions& from);

    /// @return All of them, the latest first.
    ExtensionCapture Capture() const;

    /// @return Them as bytes for another process. @throws SetupError if one cannot cross.
    std::vector<uint8_t> Pack() const;

    /// The reverse of Pack().
    static FrameExtensions Unpack(const uint8_t* bytes, std::size_t size);

  private:
    struct Node;

    /// All processes run one program, so they give the types the same numbers.
    struct Type
    {
        using Maker = std::unique_ptr<Node> (*)(const std::vector<uint8_t>& packed);

        Type(bool isEchoed, Maker maker);

        bool echoed;
        uint32_t number;
    };

    struct Node
    {
        Node(const Type& ownType, uint32_t bytes)
            : type(&ownType),
              wireBytes(bytes)
        {
        }

        virtual ~Node() = default;
        virtual std::unique_ptr<Node> Copy() const = 0;
        virtual void Write(ExtensionCapture& capture) const = 0;
        virtual std::vector<uint8_t> Pack() const = 0;

        const Type* type;
        std::unique_ptr<Node> next;
        uint32_t wireBytes;
    };

    /// Whether T has the optional member that Member names.
    template <template <typename> typename Member, typename T, typename = void>
    struct Has : std::false_type
    {
    };

    template <template <typename> typename Member, typename T>
    struct Has<Member, T, std::void_t<Member<T>>> : std::true_type
    {
    };

    template <typename T>
    using Echo = std::enable_if_t<T::ECHOED>;
    template <typename T>
    using Writer = decltype(&T::Write);
    template <typename T>
    using Packer = decltype(&T::Unpack);

    template <typename T>
    struct NodeOf;

    static std::vector<Type::Maker>& GetMakers();
    [[noreturn]] static void RefuseToPack(const std::type_info& type);
    std::unique_ptr<Node> CopyAll() const;
    uint32_t Remove(const Type& type);

    std::unique_ptr<Node> m_first;
};

/// @cond
template <typename T>
struct FrameExtensions::NodeOf final : Node
{
    NodeOf(T given, uint32_t bytes)
        : Node(TYPE, bytes),
          value(std::move(given))
    {
    }

    std::unique_ptr<Node> Copy() const override
    {
        return std::make_unique<NodeOf>(value, wireBytes);
    }

    void Write([[maybe_unused]] ExtensionCapture& capture) const override
    {
        if constexpr (Has<Writer, T>::value)
        {
            value.Write(capture);
        }
        else if constexpr (std::has_unique_object_representations_v<T>)
        {
            const std::vector<uint8_t> bytes = Pack();
            capture.bytes.insert(capture.bytes.end(), bytes.begin(), bytes.end());
        }
    }

    std::vector<uint8_t> Pack() const override
    {
        if constexpr (Has<Packer, T>::value)
        {
            return value.Pack();
        }
        else if constexpr (std::is_trivially_copyable_v<T>)
        {
            const auto* bytes = reinterpret_cast<const uint8_t*>(&value);
            return {bytes, bytes + sizeof(T)};
        }
        RefuseToPack(typeid(T));
    }

    static std::unique_ptr<Node> Unpack([[maybe_unused]] const std::vector<uint8_t>& packed)
    {
        auto node = std::make_unique<NodeOf>(T{}, 0);
        if constexpr (Has<Packer, T>::value)
        {
            node->value.Unpack(packed);
        }
        else if constexpr (std::is_trivially_copyable_v<T>)
        {
            std::memcpy(static_cast<void*>(&node->value), packed.data(), sizeof(T));
        }
        return node;
    }

    static inline const Type TYPE{Has<Echo, T>::value, &Unpack};

    T value;
};

/// @endcond

} // namespace ns3::rdma

#endif // RDMA_FRAME_EXTENSION_H
